test(
  'files',
  on_screen,
  args: [xvfb_args, executable('test-files', 'test-files.c', dependencies: ui_test_dep)],
  kwargs: test_options + {'env': ui_test_env},
  suite: 'files',
)
