test(
  'os-files',
  executable('test-os-files', 'test-os-files.c', dependencies: test_dep),
  kwargs: test_options,
  suite: 'os',
)
