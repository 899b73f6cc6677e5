engine_sources += files('oz-layers.c', 'oz-model.c', 'oz-model-list.c', 'oz-rexswinunet.c')
