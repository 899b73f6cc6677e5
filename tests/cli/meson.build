runner = static_library('cli-runner', 'oz-run.c', dependencies: test_dep)

foreach name : ['contract', 'convert', 'failures', 'limits']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep, link_with: runner),
    depends: [organza_cli, backends, models],
    kwargs: test_options,
    suite: 'cli',
  )
endforeach
