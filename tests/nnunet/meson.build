foreach name : ['patch-operations', 'prediction']
  program = executable('test-' + name, 'test-' + name + '.c', dependencies: nn_test_dep)
  test(name, program, kwargs: test_options, depends: test_backends, suite: 'nnunet')
endforeach
