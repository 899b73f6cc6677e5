# Stand-ins for a GPU, which the tests of other folders load as back ends.
faulty_backend = shared_module(
  'faulty',
  'oz-faulty.c',
  backend_sources,
  dependencies: [gio_dep, dependency('gmodule-no-export-2.0')],
  include_directories: root_include,
  gnu_symbol_visibility: 'hidden',
)
test_backends = [backends, faulty_backend]

if have_cuda
  test_backends += shared_module(
    'simulated',
    'oz-simulated-cublas.c',
    'oz-simulated-cudnn.c',
    'oz-simulated-kernels.c',
    'oz-simulated-runtime.c',
    backend_sources,
    cuda_sources,
    # A batch always runs whole, so small ones keep the tests quick.
    c_args: ['-DMAX_BATCH=3', '-fopenmp-simd'],
    dependencies: cuda_deps,
    include_directories: root_include,
    gnu_symbol_visibility: 'hidden',
    # Our versions of NVIDIA's functions must win over the real ones.
    link_args: '-Wl,-Bsymbolic',
  )
endif

executable('bench-device', 'bench-device.c', dependencies: engine_dep)
