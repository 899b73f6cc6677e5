# Vectors pass only between inlined functions, so their calling convention does not matter.
cpu_args = ['-ffp-contract=fast', '-fno-math-errno', '-Wno-psabi']

# The matrix product and most operations, once for each width of vectors.
vector_forms = {'4': []}
if host_machine.cpu_family() == 'x86_64'
  vector_forms += {'8': ['-mavx2', '-mfma'], '16': ['-mavx512f', '-mfma']}
endif
cpu_forms = []
foreach lanes, args : vector_forms
  cpu_forms += static_library(
    'cpu-lanes-' + lanes,
    'oz-cpu-attention.c',
    'oz-cpu-gemm.c',
    'oz-cpu-ops.c',
    'oz-cpu-patch-conv.c',
    'oz-cpu-patch-ops.c',
    'oz-cpu-tiles.c',
    c_args: [cpu_args, kernel_args, args, '-DOZ_LANES=' + lanes],
    dependencies: [gio_dep, openmp_dep],
    include_directories: root_include,
    override_options: kernel_options,
    gnu_symbol_visibility: 'hidden',
  )
  if lanes != '4' or host_machine.cpu_family() == 'aarch64'
    cpu_forms += static_library(
      'cpu-integers-' + lanes,
      'oz-cpu-integers.c',
      c_args: [cpu_args, kernel_args, args, lanes == '16' ? ['-mavx512bw', '-mavx512vnni'] : [], '-DOZ_LANES=' + lanes],
      dependencies: gio_dep,
      include_directories: root_include,
      override_options: kernel_options,
      gnu_symbol_visibility: 'hidden',
    )
  endif
endforeach

backends += shared_module(
  'organza-cpu',
  backend_sources,
  '../../os/oz-memory.c',
  'oz-cpu.c',
  'oz-cpu-conv.c',
  'oz-cpu-direct.c',
  'oz-cpu-patch-runner.c',
  'oz-cpu-resample.c',
  'oz-cpu-winograd.c',
  c_args: cpu_args,
  link_with: cpu_forms,
  dependencies: [gio_dep, math_dep, openmp_dep, cc.find_library('dnnl', has_headers: 'dnnl.h')],
  include_directories: root_include,
  # Its loops keep their sums in registers only when unrolled, and crawl otherwise.
  override_options: 'optimization=3',
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: backend_dir,
)
