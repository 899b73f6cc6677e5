test(
  'report',
  executable('test-report', 'test-report.c', dependencies: test_dep),
  # For its allowance for Fontconfig under the leak checker.
  kwargs: ui_test_options,
  suite: 'report',
)

executable('report-drawn', 'report-drawn.c', dependencies: engine_dep)
