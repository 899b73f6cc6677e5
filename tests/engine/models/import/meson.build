foreach name : ['import', 'interactive']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: nn_test_dep),
    depends: [organza_cli, test_backends, models],
    kwargs: test_options,
    suite: ['models', 'import'],
  )
endforeach
