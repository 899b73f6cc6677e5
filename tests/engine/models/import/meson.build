test(
  'import',
  executable('test-import', 'test-import.c', dependencies: nn_test_dep),
  depends: [organza_cli, test_backends, models],
  kwargs: test_options,
  suite: ['models', 'import'],
)
