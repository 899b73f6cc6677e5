nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
have_cuda = nvcc.found()

if have_cuda
  cuda_root = fs.parent(fs.parent(nvcc.full_path()))
  cuda_headers = declare_dependency(compile_args: ['-isystem', cuda_root / 'include'])
  # The single file holds none of NVIDIA's code.
  cuda_runtime = get_option('single_file') ? 'cudart' : 'cudart_static'
  cuda_libraries = {}
  foreach name, header : {
    cuda_runtime: 'cuda_runtime_api.h',
    'cublasLt': 'cublasLt.h',
    'cudnn': 'cudnn_cnn.h',
  }
    library = cc.find_library(
      name,
      dirs: cuda_root / 'lib64',
      has_headers: header,
      header_dependencies: cuda_headers,
      required: get_option('cuda'),
    )
    cuda_libraries += {name: library}
    have_cuda = have_cuda and library.found()
  endforeach
endif

# An older toolkit, or one that rejects this compiler, must not break the rest of the build.
if have_cuda
  have_cuda = get_option('cuda').require(
    cc.compiles(
      '''#include <cudnn.h>
      _Static_assert(CUDNN_MAJOR == 9 && CUDART_VERSION >= 12000, "");''',
      dependencies: cuda_headers,
      name: 'CUDA 12 or later with cuDNN 9',
    ) and run_command(nvcc, '-E', '-x', 'cu', '/dev/null', check: false).returncode() == 0,
    error_message: 'needs CUDA 12 or later, cuDNN 9, and a C++ compiler that nvcc accepts',
  ).allowed()
endif

summary('CUDA back end', have_cuda, bool_yn: true)
if not have_cuda
  subdir_done()
endif

cuda_sources = files(
  'oz-cuda.c',
  'oz-cuda-conv.c',
  'oz-cuda-device.c',
  'oz-cuda-linear.c',
  'oz-cuda-network.c',
  'oz-cuda-patches.c',
  'oz-cuda-plan.c',
  'oz-cuda-scan.c',
  'oz-cuda-sweep.c',
)
cuda_deps = [gio_dep, math_dep, cuda_headers, cuda_libraries['cublasLt'], cuda_libraries['cudnn']]

# Machine code from Turing on, as far as this nvcc knows. Later GPUs compile the PTX on first use.
known_gpus = run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
nvcc_args = ['-O3', '-lineinfo', '-Xcompiler=-fPIC,-fvisibility=hidden']
half_code = ['-gencode=arch=compute_90,code=compute_90']
# A build for the host's sanitizers is quicker with the PTX alone.
foreach arch : get_option('b_sanitize') == 'none' ? ['75', '80', '90', '100', '120'] : []
  if 'sm_' + arch in known_gpus
    half_code += '-gencode=arch=compute_@0@,code=sm_@0@'.format(arch)
  endif
endforeach
# Only Turing has cards without tensor cores. The PTX lets a later GPU run the tests.
single_code = ['-gencode=arch=compute_75,code=[sm_75,compute_75]']
if get_option('werror')
  nvcc_args += '-Werror=all-warnings'
endif
glib_dep = dependency('glib-2.0')
nvcc_args += [
  '-I' + meson.project_source_root(),
  '-isystem=' + glib_dep.get_variable('includedir') / 'glib-2.0',
  '-isystem=' + glib_dep.get_variable('libdir') / 'glib-2.0/include',
]

cuda_precisions = {'': [], '-single': ['-DOZ_CUDA_SINGLE']}
foreach suffix, defines : cuda_precisions
  cuda_kernels = custom_target(
    input: 'oz-cuda-kernels.cu',
    output: 'oz-cuda-kernels@0@.o'.format(suffix),
    depfile: 'oz-cuda-kernels@0@.d'.format(suffix),
    command: [
      [nvcc, nvcc_args, defines, suffix == '' ? half_code : single_code],
      ['-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
    ],
  )
  backends += shared_module(
    'organza-cuda' + suffix,
    backend_sources,
    cuda_sources,
    cuda_kernels,
    c_args: defines,
    dependencies: [cuda_deps, cuda_libraries[cuda_runtime], cc.find_library('stdc++')],
    include_directories: root_include,
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: backend_dir,
    install_rpath: cuda_root / 'lib64',
  )
endforeach
