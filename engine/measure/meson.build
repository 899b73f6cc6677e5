engine_sources += files(
  'oz-cine.c',
  'oz-display-structures.c',
  'oz-lesion.c',
  'oz-measure.c',
)
