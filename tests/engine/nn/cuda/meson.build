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
  # Small batches give the tests' few slices several of them.
  foreach name, defines : {
    'simulated': ['-DMAX_BATCH=3'],
    'simulated-single': ['-DMAX_BATCH=3', '-DOZ_CUDA_SINGLE'],
    'instant': ['-DCOMPUTES_NOTHING=TRUE'],
  }
    test_backends += shared_module(
      name,
      'oz-simulated-cublas.c',
      'oz-simulated-cudnn.c',
      'oz-simulated-kernels.c',
      'oz-simulated-runtime.c',
      backend_sources,
      cuda_sources,
      c_args: [defines, '-fopenmp-simd'],
      dependencies: cuda_deps,
      include_directories: root_include,
      gnu_symbol_visibility: 'hidden',
      # Our versions of NVIDIA's functions must win over the real ones.
      link_args: '-Wl,-Bsymbolic',
    )
  endforeach
endif

executable('bench-device', 'bench-device.c', dependencies: engine_dep)
