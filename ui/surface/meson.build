ui_sources += files(
  'oz-surface-view-input.c',
  'oz-surface-view-marks.c',
  'oz-surface-view-paint.c',
  'oz-surface-view.c',
)
