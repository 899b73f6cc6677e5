test_dep = declare_dependency(
  link_with: static_library(
    'test-support',
    'oz-cases.c',
    'oz-large-scan.c',
    'oz-orthanc.c',
    'oz-run.c',
    'oz-scanner.c',
    'oz-test.c',
    dependencies: engine_dep,
  ),
  dependencies: engine_dep,
)

# It runs inside Orthanc, which has no sanitizer, and is not cross-built.
orthanc_shim = shared_module(
  'orthanc-shim',
  'oz-orthanc-shim.c',
  c_args: ['-D_GNU_SOURCE', '-Wno-unused-parameter'],
  native: meson.is_cross_build(),
  override_options: ['b_sanitize=none'],
)

ui_test_deps = [
  test_dep,
  ui_dep,
  dependency('gtk4-x11', include_type: 'system'),
  dependency('x11', include_type: 'system'),
]
ui_test_dep = declare_dependency(
  link_with: static_library('window-support', 'oz-controls.c', 'oz-test-window.c', 'oz-user.c', dependencies: ui_test_deps),
  dependencies: ui_test_deps,
)
