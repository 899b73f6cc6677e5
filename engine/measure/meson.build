engine_sources += files(
  'oz-cine.c',
  'oz-cut-off.c',
  'oz-lesion.c',
  'oz-measure.c',
  'oz-naming.c',
  'oz-region.c',
)
