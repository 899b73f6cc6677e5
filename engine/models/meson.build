engine_sources += files(
  'oz-layers.c',
  'oz-model-list.c',
  'oz-model.c',
  'oz-nnunet.c',
  'oz-plans.c',
  'oz-prompt-network.c',
  'oz-rdctrans.c',
  'oz-rexswinunet.c',
)
