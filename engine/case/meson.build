engine_sources += files(
  'oz-case-corrections.c',
  'oz-case.c',
  'oz-findings-json.c',
  'oz-findings.c',
  'oz-mask-layer-edit.c',
  'oz-mask-layer-load.c',
  'oz-mask-layer.c',
  'oz-pairing-choices.c',
  'oz-snapshot.c',
  'oz-structure-table.c',
)
