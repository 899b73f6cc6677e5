test(
  'case',
  executable('test-case', 'test-case.c', dependencies: test_dep),
  kwargs: test_options,
  suite: 'case',
)
