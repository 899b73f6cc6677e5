engine_sources += files('oz-error.c', 'oz-json.c', 'oz-program.c', 'oz-redact.c')
