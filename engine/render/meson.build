engine_sources += files('oz-contrast.c', 'oz-render.c', 'oz-view.c')
