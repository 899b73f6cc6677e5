test(
  'case',
  executable('test-case', 'test-case.c', dependencies: test_dep),
  kwargs: test_options,
  suite: 'case',
)

test(
  'redact',
  executable('test-redact', 'test-redact.c', dependencies: test_dep),
  kwargs: test_options,
  suite: 'case',
)
