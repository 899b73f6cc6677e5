ui_sources += files(
  'oz-align-button.c',
  'oz-fusion-bar.c',
  'oz-fusion-scale.c',
  'oz-prior-bar.c',
  'oz-scans-align.c',
  'oz-scans-open.c',
  'oz-scans.c',
  'oz-series-strip.c',
)
