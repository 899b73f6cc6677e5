engine_sources += files(
  'oz-gpu.c',
  'oz-gpu-helper.c',
  'oz-pieces.c',
  'oz-prepare.c',
  'oz-segment.c',
  'oz-self-check.c',
  'oz-stream.c',
)
