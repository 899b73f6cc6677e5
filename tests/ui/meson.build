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

# Window tests run as test(NAME, on_screen, args: [xvfb_args, PROGRAM]). Xvfb is found when the test
# runs, so that building the program does not need it.
on_screen = find_program('env')
xvfb_args = ['xvfb-run', '--auto-servernum', '--server-args=-screen 0 1366x900x24']

ui_test_deps = [test_dep, ui_dep, dependency('gtk4-x11', include_type: 'system')]
ui_test_dep = declare_dependency(
  link_with: static_library('user', 'oz-user.c', dependencies: ui_test_deps),
  dependencies: ui_test_deps,
)

test(
  'window',
  on_screen,
  args: [xvfb_args, executable('test-window', 'test-window.c', dependencies: ui_test_dep)],
  depends: [backends, models],
  kwargs: test_options + {'env': ui_test_env},
  suite: 'ui',
)

toy = static_library('toy', 'oz-toy.c', dependencies: ui_test_dep)
foreach name : ['robustness', 'reading', 'showing', 'meanwhile']
  test(
    name,
    on_screen,
    args: [
      xvfb_args,
      executable('test-' + name, 'test-' + name + '.c', link_with: toy, dependencies: ui_test_dep),
    ],
    depends: name == 'meanwhile' ? [backends, faulty_backend] : [],
    kwargs: test_options + {'env': ui_test_env},
    suite: 'ui',
  )
endforeach

# These work on files, which the helpers of other tests write.
writers = static_library('writers', '../cohort/oz-cases.c', '../dicom/oz-scanner.c', dependencies: test_dep)
# GTK's file chooser leaks, in allocations that no suppression can tell from ours.
chooser_test_env = ui_test_env
chooser_test_env.set('LSAN_OPTIONS', 'detect_leaks=0')
foreach name : ['identity', 'random-input', 'saving-masks']
  test(
    name,
    on_screen,
    args: [
      xvfb_args,
      executable(
        'test-' + name,
        'test-' + name + '.c',
        link_with: [toy, writers],
        dependencies: [ui_test_dep, dependency('x11', include_type: 'system')],
      ),
    ],
    depends: [backends, models, organza_dicom],
    kwargs: test_options + {'env': name == 'saving-masks' ? ui_test_env : chooser_test_env},
    suite: 'ui',
  )
endforeach

test(
  'arguments',
  executable('test-arguments', 'test-arguments.c', dependencies: test_dep),
  depends: organza,
  kwargs: test_options,
  suite: 'ui',
)

bench_window = executable('bench-window', 'bench-window.c', dependencies: [ui_test_dep, large_scan_dep])
# A process can start the application only once.
foreach name : ['window', 'lists']
  benchmark(
    name,
    on_screen,
    args: [
      'xvfb-run',
      '--auto-servernum',
      '--server-args=-screen 0 1920x1200x24',
      bench_window,
      ['-p', '/bench/' + name],
    ],
    depends: [backends, models],
    env: ui_test_env,
    timeout: 600,
    suite: 'ui',
  )
endforeach
