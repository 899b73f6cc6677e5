subdir('models')

data_dir = get_option('datadir')

# The window reads its own compiled copy, so that it starts from the build folder, and from an
# installation whose caches nobody has updated. The source is installed for gsettings and its kin.
schema = files(application_id + '.gschema.xml')
compiled_schema = custom_target(
  input: schema,
  output: 'gschemas.compiled',
  command: ['glib-compile-schemas', '--strict', '--targetdir=@OUTDIR@', '@CURRENT_SOURCE_DIR@'],
  install: true,
  install_dir: backend_dir,
)
install_data(schema, install_dir: data_dir / 'glib-2.0' / 'schemas')

install_data(
  '../resources/icons/scalable/apps' / application_id + '.svg',
  install_dir: data_dir / 'icons' / 'hicolor' / 'scalable' / 'apps',
)

# The program is named in full, since a prefix need not be on the desktop's PATH.
desktop_template = configure_file(
  input: application_id + '.desktop.in',
  output: application_id + '.desktop.in',
  configuration: {'PROGRAM': get_option('prefix') / get_option('bindir') / 'organza'},
)

metainfo_template = configure_file(
  input: application_id + '.metainfo.xml.in',
  output: application_id + '.metainfo.xml.in',
  configuration: {'VERSION': meson.project_version()},
)

desktop_data = {}
foreach folder, source : {
  'applications': ['--desktop', desktop_template, '.desktop'],
  'metainfo': ['--xml', metainfo_template, '.metainfo.xml'],
  'mime/packages': ['--xml', files(application_id + '.xml.in'), '.xml'],
}
  translated = custom_target(
    input: source[1],
    output: application_id + source[2],
    command: [msgfmt, source[0], '--template', '@INPUT@', '-d', po_dir, '-o', '@OUTPUT@'],
    depend_files: catalogues,
    install: true,
    install_dir: data_dir / folder,
  )
  desktop_data += {folder: translated}
endforeach

gnome.post_install(
  glib_compile_schemas: true,
  gtk_update_icon_cache: true,
  update_desktop_database: true,
  update_mime_database: true,
)
