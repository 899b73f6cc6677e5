engine_sources += files('oz-pieces.c', 'oz-prepare.c', 'oz-segment.c', 'oz-stream.c')
