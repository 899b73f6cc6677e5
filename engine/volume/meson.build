engine_sources += files(
  'oz-box.c',
  'oz-caveats.c',
  'oz-gaps.c',
  'oz-grid.c',
  'oz-image.c',
  'oz-mask.c',
  'oz-resample.c',
  'oz-structure.c',
  'oz-term-table.c',
  'oz-term.c',
  'oz-transform.c',
  'oz-union.c',
)
