test(
  'settings',
  on_screen,
  args: [xvfb_args, executable('test-settings', 'test-settings.c', dependencies: ui_test_dep)],
  kwargs: ui_test_options,
  suite: 'releases',
)
