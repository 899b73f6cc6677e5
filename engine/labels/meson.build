engine_sources += files(
  'oz-components.c',
  'oz-cut-off.c',
  'oz-flood.c',
  'oz-label-stats.c',
  'oz-morphology.c',
  'oz-polygon.c',
  'oz-rasterize.c',
  'oz-region.c',
  'oz-rle-mask.c',
  'oz-row-runs.c',
  'oz-runs.c',
  'oz-shape-interpolation.c',
)
