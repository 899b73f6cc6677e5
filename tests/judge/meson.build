foreach name : ['terms', 'colors']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep),
    kwargs: test_options,
    suite: 'judge',
  )
endforeach
