engine_sources += files('oz-library.c')
