ui_sources += files(
  'oz-compare-feature.c',
  'oz-error-strip.c',
  'oz-leave-out-check.c',
  'oz-live-comparison.c',
  'oz-pairing-dialog.c',
  'oz-pairing-row.c',
  'oz-score-export.c',
  'oz-score-item.c',
  'oz-score-panel.c',
  'oz-score-table.c',
  'oz-slice-errors.c',
)
