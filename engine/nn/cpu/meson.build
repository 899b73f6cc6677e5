backends += shared_module(
  'organza-cpu',
  backend_sources,
  'oz-cpu.c',
  'oz-cpu-attention.c',
  'oz-cpu-conv.c',
  'oz-cpu-multiply.c',
  'oz-cpu-ops.c',
  'oz-cpu-volume.c',
  'oz-cpu-winograd.c',
  # Vectors pass only between inlined functions, so their calling convention does not matter.
  c_args: ['-ffp-contract=fast', '-Wno-psabi'],
  dependencies: [gio_dep, math_dep, openmp_dep, cc.find_library('dnnl', has_headers: 'dnnl.h')],
  include_directories: engine_include,
  # Its loops keep their sums in registers only when unrolled, and crawl otherwise.
  override_options: 'optimization=3',
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: backend_dir,
)
