engine_sources += files('oz-anatomy.c', 'oz-phantom.c')

engine_parts += static_library(
  'phantom',
  'oz-noise.c',
  'oz-phantom-rasterizer.c',
  'oz-solid.c',
  c_args: kernel_args,
  dependencies: engine_deps,
  include_directories: root_include,
  override_options: kernel_options,
)
