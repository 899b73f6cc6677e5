engine_sources += files(
  'oz-device.c',
  'oz-field.c',
  'oz-gpu.c',
  'oz-gpu-helper.c',
  'oz-pieces.c',
  'oz-prepare.c',
  'oz-segment-box.c',
  'oz-segment.c',
  'oz-self-check.c',
  'oz-stream.c',
  'oz-suit.c',
)
