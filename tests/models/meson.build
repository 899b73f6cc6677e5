test(
  'model',
  executable('test-model', 'test-model.c', dependencies: nn_test_dep),
  kwargs: test_options,
  depends: [backends, models],
  suite: 'models',
)
