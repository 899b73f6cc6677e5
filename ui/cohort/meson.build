ui_sources += files(
  'oz-box-plot.c',
  'oz-desk-bar.c',
  'oz-desk-batch.c',
  'oz-desk-open.c',
  'oz-desk-page.c',
  'oz-desk-table.c',
  'oz-desk.c',
)

ui_sources += gnome.compile_resources(
  'oz-cohort-resources',
  meson.project_source_root() / 'resources/cohort/cohort.gresource.xml',
  source_dir: meson.project_source_root() / 'resources/cohort',
  c_name: 'oz_cohort',
  extra_args: '--manual-register',
)
