test_env = environment({
  'G_DEBUG': 'fatal-warnings',
  # Tests run side by side, and threads that spin would starve each other.
  'OMP_WAIT_POLICY': 'passive',
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.project_build_root(),
})

test_options = {'env': test_env, 'protocol': 'tap', 'timeout': 600}

# No session bus, settings service or graphics card is needed.
ui_test_env = test_env
ui_test_env.set('GDK_BACKEND', 'x11')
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
  'print_suppressions=0:suppressions=' + meson.current_source_dir() / 'ui/leaks.supp',
)

# Mesa leaks, in drivers that are unloaded before the leaks can be given their names.
wayland_test_env = ui_test_env
wayland_test_env.set('GDK_BACKEND', 'wayland')
wayland_test_env.set('GSK_RENDERER', 'opengl')
wayland_test_env.set('LIBGL_ALWAYS_SOFTWARE', 'true')
wayland_test_env.set('LSAN_OPTIONS', 'detect_leaks=0')

if gtk_dep.version().version_compare('>= 4.16')
  ui_test_env.set('GDK_DISABLE', 'gl,vulkan')
else
  ui_test_env.set('GDK_DEBUG', 'gl-disable')
endif
ui_test_options = test_options + {'env': ui_test_env}

# GTK's file chooser leaks, in allocations that no suppression can tell from ours.
chooser_test_env = ui_test_env
chooser_test_env.set('LSAN_OPTIONS', 'detect_leaks=0')
chooser_test_options = test_options + {'env': chooser_test_env}

# Window tests run as test(NAME, on_screen, args: [xvfb_args, PROGRAM]). Xvfb is found when the test
# runs, so that building the program does not need it.
on_screen = find_program('env')
xvfb_args = ['xvfb-run', '--auto-servernum', '--server-args=-screen 0 1366x900x24']

foreach folder : ['support', 'engine', 'ui', 'app', 'releases', 'install', 'fuzz', 'bench']
  subdir(folder)
endforeach
