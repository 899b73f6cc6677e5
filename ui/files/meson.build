ui_sources += files(
  'oz-export-dialog.c',
  'oz-export.c',
  'oz-file-progress.c',
  'oz-file-question.c',
  'oz-files.c',
  'oz-form-question.c',
  'oz-open.c',
  'oz-save.c',
  'oz-series-chooser.c',
  'oz-table-import.c',
  'oz-unsaved.c',
)
