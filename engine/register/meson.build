engine_sources += files(
  'oz-optimiser.c',
  'oz-pyramid.c',
  'oz-register.c',
  'oz-shift-search.c',
  'oz-transform-file.c',
  'oz-warp.c',
)
