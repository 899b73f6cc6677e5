ui_sources += files(
  'oz-edit-brush.c',
  'oz-edit-operations.c',
  'oz-edit-options.c',
  'oz-edit-outline.c',
  'oz-edit-recovery.c',
  'oz-edit-structures.c',
  'oz-edit.c',
  'oz-planner.c',
)

ui_sources += gnome.compile_resources(
  'oz-edit-resources',
  '../../resources/edit/edit.gresource.xml',
  source_dir: '../../resources/edit',
  c_name: 'oz_edit',
  extra_args: '--manual-register',
)
