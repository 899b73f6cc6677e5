engine_sources += files('oz-region.c')
