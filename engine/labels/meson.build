engine_sources += files(
  'oz-cut-off.c',
  'oz-flood.c',
  'oz-label-stats.c',
  'oz-rasterize.c',
  'oz-region.c',
  'oz-rle-mask.c',
  'oz-runs.c',
  'oz-shape-interpolation.c',
)
