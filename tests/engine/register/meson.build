test(
  'register',
  executable('test-register', 'test-register.c', dependencies: test_dep),
  kwargs: test_options,
  suite: 'register',
)
