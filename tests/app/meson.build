foreach name : ['arguments']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep),
    depends: organza,
    kwargs: test_options,
    suite: 'app',
  )
endforeach

subdir('cli')
