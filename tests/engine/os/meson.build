test(
  'os-files',
  executable('test-os-files', 'test-os-files.c', dependencies: test_dep),
  kwargs: test_options,
  suite: 'os',
)
test(
  'single-file',
  executable('test-single-file', 'test-single-file.c', single_file_sources, dependencies: test_dep),
  kwargs: test_options,
  suite: 'os',
)
