engine_sources += files(
  'oz-layers.c',
  'oz-model.c',
  'oz-model-list.c',
  'oz-nnunet.c',
  'oz-plans.c',
  'oz-rdctrans.c',
  'oz-rexswinunet.c',
)
