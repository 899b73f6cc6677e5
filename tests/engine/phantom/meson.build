test(
  'phantom',
  executable('test-phantom', 'test-phantom.c', dependencies: test_dep),
  depends: [backends, models],
  kwargs: test_options,
  suite: 'phantom',
)
