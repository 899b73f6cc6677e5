test(
  'report',
  executable('test-report', 'test-report.c', dependencies: test_dep),
  kwargs: test_options,
  suite: 'report',
)
