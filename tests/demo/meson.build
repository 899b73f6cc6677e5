test(
  'phantom',
  executable('test-phantom', 'test-phantom.c', dependencies: test_dep),
  kwargs: test_options,
  suite: 'demo',
)
