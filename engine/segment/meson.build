engine_sources += files(
  'oz-device.c',
  'oz-field.c',
  'oz-gpu.c',
  'oz-gpu-helper.c',
  'oz-pieces.c',
  'oz-prepare.c',
  'oz-runner.c',
  'oz-segment-box.c',
  'oz-segment.c',
  'oz-self-check.c',
  'oz-specks.c',
  'oz-stream.c',
  'oz-suit.c',
)

# Its loops must become vectors however the rest is built.
engine_parts += static_library(
  'patches',
  'patches/oz-intensity.c',
  'patches/oz-layout.c',
  'patches/oz-patches.c',
  'patches/oz-slab.c',
  'patches/oz-source.c',
  'patches/oz-spline.c',
  'patches/oz-verdict.c',
  c_args: '-Wno-psabi',
  dependencies: engine_deps,
  include_directories: engine_include,
  override_options: 'optimization=3',
)
