engine_sources += files(
  'oz-case.c',
  'oz-mask-layer-load.c',
  'oz-mask-layer.c',
  'oz-snapshot.c',
  'oz-structure-table.c',
)
