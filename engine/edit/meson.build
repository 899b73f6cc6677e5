engine_sources += files('oz-packed.c', 'oz-runs.c', 'oz-snapshot.c')
