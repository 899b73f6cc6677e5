engine_sources += files('oz-grid.c', 'oz-image.c', 'oz-mask.c', 'oz-resample.c', 'oz-structure.c')
