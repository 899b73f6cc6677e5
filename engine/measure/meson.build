engine_sources += files('oz-cine.c', 'oz-lesion.c', 'oz-measure.c', 'oz-naming.c', 'oz-region.c')
