test(
  'volume',
  executable('test-volume', 'test-volume.c', dependencies: test_dep),
  kwargs: test_options,
  suite: 'volume',
)
