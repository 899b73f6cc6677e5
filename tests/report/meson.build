test(
  'report',
  executable('test-report', 'test-report.c', dependencies: test_dep),
  # For its allowance for Fontconfig under the leak checker.
  kwargs: test_options + {'env': ui_test_env},
  suite: 'report',
)
