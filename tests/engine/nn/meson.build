subdir('cuda')

nn_test_dep = declare_dependency(
  link_with: static_library('reference', 'oz-reference.c', 'oz-test-backend.c', dependencies: test_dep),
  dependencies: test_dep,
)

foreach name : ['graph', 'operations', 'patch-operations']
  program = executable('test-' + name, 'test-' + name + '.c', dependencies: nn_test_dep)
  test(name, program, depends: test_backends, kwargs: test_options, suite: 'nn')
  # The instruction set for slices is chosen once in a process, so each narrower one needs its own.
  foreach lanes : name == 'operations' ? ['4', '8'] : []
    test(
      name + '-' + lanes + '-lanes',
      find_program('env'),
      args: ['ORGANZA_LANES=' + lanes, program, '-p', '/cpu'],
      depends: test_backends,
      kwargs: test_options,
      suite: 'nn',
    )
  endforeach
endforeach
