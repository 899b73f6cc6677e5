# No session bus, settings service or graphics card is needed.
ui_test_env = test_env
ui_test_env.set('GDK_BACKEND', 'x11')
ui_test_env.set('GDK_DEBUG', 'gl-disable')
ui_test_env.set('GSK_RENDERER', 'cairo')
ui_test_env.set('GTK_A11Y', 'none')
ui_test_env.set('GSETTINGS_BACKEND', 'memory')
ui_test_env.set('GIO_USE_VFS', 'local')
ui_test_env.set('DBUS_SESSION_BUS_ADDRESS', 'disabled:')
ui_test_env.set('LC_ALL', 'C.UTF-8')
ui_test_env.set('LANGUAGE', 'C')
ui_test_env.set('G_SLICE', 'always-malloc')
# However many cores there are, a run must last long enough to be interrupted.
ui_test_env.set('OMP_NUM_THREADS', '2')
ui_test_env.set(
  'LSAN_OPTIONS',
  'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'leaks.supp',
)

test(
  'window',
  # Found when the test runs, so that building the program does not need it.
  find_program('env'),
  args: [
    'xvfb-run',
    '--auto-servernum',
    '--server-args=-screen 0 1366x900x24',
    executable(
      'test-window',
      'test-window.c',
      'oz-user.c',
      dependencies: [test_dep, ui_dep, dependency('gtk4-x11', include_type: 'system')],
    ),
  ],
  depends: [backends, models],
  kwargs: test_options + {'env': ui_test_env},
  suite: 'ui',
)

test(
  'arguments',
  executable('test-arguments', 'test-arguments.c', dependencies: test_dep),
  depends: organza,
  kwargs: test_options,
  suite: 'ui',
)
