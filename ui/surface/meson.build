ui_sources += files(
  'oz-surface-view-input.c',
  'oz-surface-view-marks.c',
  'oz-surface-view-paint.c',
  'oz-surface-view.c',
)
ui_sources += gnome.compile_resources(
  'oz-surface-resources',
  '../../resources/surface/surface.gresource.xml',
  source_dir: '../../resources/surface',
  c_name: 'oz_surface',
  extra_args: '--manual-register',
)
