test(
  'manual',
  on_screen,
  args: [xvfb_args, executable('test-manual', 'test-manual.c', dependencies: ui_test_dep)],
  depends: [backends, models],
  kwargs: ui_test_options,
  suite: 'help',
)

# Built with the tests, so that it keeps up with the window. build-aux/screenshots runs it.
executable('take-screenshots', 'take-screenshots.c', dependencies: ui_test_dep)
