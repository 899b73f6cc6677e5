foreach name : ['contract', 'convert', 'failures', 'limits']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep),
    depends: [organza_cli, backends, models],
    kwargs: test_options,
    suite: 'cli',
  )
endforeach
