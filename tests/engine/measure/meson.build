foreach name : ['cine', 'follow-up', 'measure']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep),
    kwargs: test_options,
    suite: 'measure',
  )
endforeach

executable('measure-file', 'measure-file.c', dependencies: test_dep)
