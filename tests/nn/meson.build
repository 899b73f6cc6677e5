nn_test_dep = declare_dependency(
  link_with: static_library('reference', 'oz-reference.c', 'oz-test-backend.c', dependencies: test_dep),
  dependencies: test_dep,
)

foreach name : ['graph', 'operations']
  program = executable('test-' + name, 'test-' + name + '.c', dependencies: nn_test_dep)
  test(name, program, kwargs: test_options, depends: test_backends, suite: 'nn')
endforeach
