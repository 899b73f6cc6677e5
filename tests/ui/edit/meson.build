foreach name : ['clicking', 'pointer']
  test(
    name,
    on_screen,
    args: [xvfb_args, executable('test-' + name, 'test-' + name + '.c', dependencies: ui_test_dep)],
    depends: [organza_cli, test_backends, models],
    kwargs: ui_test_options,
    suite: 'edit',
  )
endforeach

benchmark(
  'edit',
  on_screen,
  args: [xvfb_args, executable('bench-edit', 'bench-edit.c', dependencies: ui_test_dep)],
  env: ui_test_env,
  timeout: 600,
  suite: 'edit',
)
