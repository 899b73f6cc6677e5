engine_sources += files('oz-anatomy.c', 'oz-noise.c', 'oz-painter.c', 'oz-phantom.c', 'oz-solid.c')
