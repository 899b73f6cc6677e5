engine_sources += files(
  'oz-cine.c',
  'oz-display-structures.c',
  'oz-follow-up-text.c',
  'oz-follow-up.c',
  'oz-key-image.c',
  'oz-lesion-list.c',
  'oz-lesion-matching.c',
  'oz-lesion.c',
  'oz-measure.c',
  'oz-measurement.c',
)
