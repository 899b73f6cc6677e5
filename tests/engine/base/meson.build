foreach name : ['redact', 'quantile']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep),
    kwargs: test_options,
    suite: 'base',
  )
endforeach
