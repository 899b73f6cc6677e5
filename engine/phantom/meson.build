engine_sources += files(
  'oz-anatomy.c',
  'oz-noise.c',
  'oz-phantom-rasterizer.c',
  'oz-phantom.c',
  'oz-solid.c',
)
