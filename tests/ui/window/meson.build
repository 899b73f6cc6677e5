foreach name : ['controls', 'meanwhile', 'robustness', 'saving-masks', 'showing', 'window']
  test(
    name,
    on_screen,
    args: [xvfb_args, executable('test-' + name, 'test-' + name + '.c', dependencies: ui_test_dep)],
    depends: [test_backends, models, organza_dicom],
    kwargs: ui_test_options,
    suite: 'window',
  )
endforeach

foreach name : ['identity', 'random-input']
  test(
    name,
    on_screen,
    args: [xvfb_args, executable('test-' + name, 'test-' + name + '.c', dependencies: ui_test_dep)],
    depends: [backends, models, organza_dicom],
    kwargs: chooser_test_options,
    suite: 'window',
  )
endforeach

test(
  'wayland',
  on_screen,
  args: [
    'xvfb-run',
    '--auto-servernum',
    '--server-args=-screen 0 2560x1500x24',
    executable('test-wayland', 'test-wayland.c', dependencies: ui_test_dep),
  ],
  depends: [backends, models],
  kwargs: test_options + {'env': wayland_test_env},
  suite: 'window',
)

bench_window = executable('bench-window', 'bench-window.c', dependencies: ui_test_dep)
# A process can start the application only once.
foreach name : ['window', 'lists', 'scans', 'commands']
  benchmark(
    name,
    on_screen,
    args: [
      'xvfb-run',
      '--auto-servernum',
      '--server-args=-screen 0 2600x1400x24',
      bench_window,
      ['-p', '/bench/' + name],
    ],
    depends: [backends, models],
    env: ui_test_env,
    timeout: 600,
    suite: 'window',
  )
endforeach
