ui_sources += files(
  'oz-export-dialog.c',
  'oz-export.c',
  'oz-file-progress.c',
  'oz-file-question.c',
  'oz-form-question.c',
  'oz-series-chooser.c',
  'oz-table-import.c',
)
