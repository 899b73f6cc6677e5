foreach name : ['cohort-view']
  test(
    name,
    on_screen,
    args: [xvfb_args, executable('test-' + name, 'test-' + name + '.c', dependencies: ui_test_dep)],
    depends: backends,
    kwargs: ui_test_options,
    suite: 'cohort',
  )
endforeach

benchmark(
  'cohort',
  on_screen,
  args: [xvfb_args, executable('bench-cohort', 'bench-cohort.c', dependencies: ui_test_dep)],
  env: ui_test_env,
  timeout: 1200,
  suite: 'cohort',
)
