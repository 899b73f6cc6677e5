ui_sources += files(
  'oz-cine-panel.c',
  'oz-figure-list.c',
  'oz-follower.c',
  'oz-measure-page.c',
  'oz-measuring.c',
  'oz-numbering-menu.c',
  'oz-plot-view.c',
)
ui_sources += gnome.compile_resources(
  'oz-measure-resources',
  '../../resources/measure/measure.gresource.xml',
  source_dir: '../../resources/measure',
  c_name: 'oz_measure',
  extra_args: '--manual-register',
)
