subdir('cuda')

nn_test_dep = declare_dependency(
  link_with: static_library('reference', 'oz-reference.c', 'oz-test-backend.c', dependencies: test_dep),
  dependencies: test_dep,
)

foreach name : ['graph', 'operations', 'patch-operations']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: nn_test_dep),
    depends: test_backends,
    kwargs: test_options,
    suite: 'nn',
  )
endforeach
