gio_dep = dependency('gio-unix-2.0', version: '>= 2.74')
math_dep = cc.find_library('m')
openmp_dep = declare_dependency(compile_args: '-fopenmp', link_args: '-fopenmp')
# For the libraries that have no pkg-config file. A cross file names the root of their system.
system_headers = meson.get_external_property('sys_root', '') + '/usr/include'

engine_deps = [gio_dep, math_dep, openmp_dep, dependency('json-glib-1.0')]
engine_sources = []
engine_parts = []

# For inner loops that are many times slower unless their values stay in registers. Of the
# sanitizers' checks, only those of the heap allow that.
kernel_options = ['optimization=3']
kernel_args = []
if get_option('b_sanitize').contains('address')
  kernel_options += 'b_sanitize=address'
  kernel_args = cc.get_supported_arguments('--param=asan-stack=0', '-fno-sanitize-address-use-after-scope')
endif

subdir('base')
subdir('os')
subdir('volume')
subdir('labels')
subdir('nn')
subdir('dicom')
subdir('metrics')
subdir('render')
subdir('mesh')
subdir('phantom')
subdir('models')
subdir('register')
subdir('io')
subdir('segment')
subdir('case')
subdir('edit')
subdir('measure')
subdir('report')
subdir('cohort')
subdir('pacs')
subdir('review')

engine_dep = declare_dependency(
  link_with: static_library(
    'engine',
    engine_sources,
    link_whole: engine_parts,
    dependencies: engine_deps,
    include_directories: root_include,
  ),
  dependencies: engine_deps,
  include_directories: root_include,
)
