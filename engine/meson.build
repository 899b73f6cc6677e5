gio_dep = dependency('gio-unix-2.0', version: '>= 2.74')
math_dep = cc.find_library('m')
openmp_dep = declare_dependency(compile_args: '-fopenmp', link_args: '-fopenmp')

# Headers are included by their path below engine/, such as "volume/oz-grid.h".
engine_include = [root_include, include_directories('.')]
engine_deps = [gio_dep, math_dep, openmp_dep, dependency('json-glib-1.0')]
engine_sources = []
engine_parts = []

subdir('base')
subdir('volume')
subdir('io')
subdir('dicom')
subdir('nn')
subdir('models')
subdir('segment')
subdir('library')
subdir('metrics')
subdir('measure')
subdir('edit')
subdir('render')
subdir('surface')
subdir('report')
subdir('case')
subdir('cohort')
subdir('demo')

engine_dep = declare_dependency(
  link_with: static_library(
    'engine',
    engine_sources,
    link_whole: engine_parts,
    dependencies: engine_deps,
    include_directories: engine_include,
  ),
  dependencies: engine_deps,
  include_directories: engine_include,
)
