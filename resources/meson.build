ui_resources = gnome.compile_resources(
  'oz-resources',
  'organza.gresource.xml',
  c_name: 'oz',
  extra_args: '--manual-register',
)
