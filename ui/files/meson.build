ui_sources += files(
  'oz-export-dialog.c',
  'oz-export.c',
  'oz-file-progress.c',
  'oz-file-question.c',
  'oz-table-import.c',
)
ui_sources += gnome.compile_resources(
  'oz-files-resources',
  '../../resources/files/files.gresource.xml',
  source_dir: '../../resources/files',
  c_name: 'oz_files',
  extra_args: '--manual-register',
)
