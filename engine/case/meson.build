engine_sources += files('oz-case.c', 'oz-layer.c', 'oz-layer-load.c', 'oz-survey.c', 'oz-table.c')
