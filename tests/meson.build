test_dep = declare_dependency(
  link_with: static_library('test-support', 'support/oz-test.c', dependencies: engine_dep),
  dependencies: engine_dep,
)

test_env = environment({
  'G_DEBUG': 'fatal-warnings',
  # Tests run side by side, and threads that spin would starve each other.
  'OMP_WAIT_POLICY': 'passive',
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.project_build_root(),
})

test_options = {'env': test_env, 'protocol': 'tap', 'timeout': 600}

subdir('volume')
subdir('io')
subdir('cuda')
subdir('nn')
subdir('models')
subdir('segment')
subdir('nnunet')
subdir('metrics')
subdir('render')
subdir('case')
subdir('demo')
subdir('cli')
subdir('ui')
subdir('dicom')
subdir('edit')
subdir('files')
subdir('judge')
subdir('library')
subdir('measure')
subdir('surface')
subdir('report')
subdir('cohort')
subdir('install')
subdir('fuzz')
subdir('bench')
