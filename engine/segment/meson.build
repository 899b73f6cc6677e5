engine_sources += files(
  'oz-device.c',
  'oz-gpu-helper.c',
  'oz-gpu.c',
  'oz-input-check.c',
  'oz-model-install.c',
  'oz-postprocess.c',
  'oz-runner.c',
  'oz-segment-box.c',
  'oz-segment.c',
  'oz-self-check.c',
  'oz-specks.c',
  'slices/oz-field-of-view.c',
  'slices/oz-preprocess.c',
  'slices/oz-slice-inference.c',
)

# Its loops must become vectors however the rest is built.
engine_parts += static_library(
  'patches',
  'patches/oz-normalize.c',
  'patches/oz-sliding-window.c',
  'patches/oz-patch-inference.c',
  'patches/oz-accumulator.c',
  'patches/oz-patch-input.c',
  'patches/oz-spline.c',
  'patches/oz-argmax.c',
  c_args: '-Wno-psabi',
  dependencies: engine_deps,
  include_directories: root_include,
  override_options: 'optimization=3',
)
