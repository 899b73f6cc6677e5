ui_sources += files(
  'oz-edit-brush.c',
  'oz-edit-operations.c',
  'oz-edit-options.c',
  'oz-edit-outline.c',
  'oz-edit-preview.c',
  'oz-edit-structures.c',
  'oz-edit-unfinished.c',
  'oz-edit.c',
  'oz-preview-summary.c',
)
