engine_sources += files(
  'oz-alignment.c',
  'oz-case-corrections.c',
  'oz-case.c',
  'oz-findings-json.c',
  'oz-findings.c',
  'oz-fusion.c',
  'oz-mask-layer-edit.c',
  'oz-mask-layer-load.c',
  'oz-mask-layer.c',
  'oz-pairing-choices.c',
  'oz-snapshot.c',
  'oz-structure-table.c',
)
