subdir('models')

schema_dir = get_option('datadir') / 'glib-2.0' / 'schemas'
schema = files('org.organza.Organza.gschema.xml')
# The compiled copy lets the window run from the build folder.
compiled_schema = gnome.compile_schemas(depend_files: schema)
install_data(schema, install_dir: schema_dir)
gnome.post_install(glib_compile_schemas: true)
