ui_sources += files(
  'oz-dot.c',
  'oz-error-strip.c',
  'oz-judge.c',
  'oz-leave-out-check.c',
  'oz-pairing-dialog.c',
  'oz-pairing-row.c',
  'oz-score-export.c',
  'oz-score-item.c',
  'oz-score-panel.c',
  'oz-score-table.c',
  'oz-scorer.c',
  'oz-slice-errors.c',
)
