test(
  'model',
  executable('test-model', 'test-model.c', dependencies: nn_test_dep),
  kwargs: test_options,
  depends: [test_backends, models],
  suite: 'models',
)

subdir('import')
