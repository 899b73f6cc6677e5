foreach name : ['term-colors', 'terms', 'volume']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep),
    depends: translations,
    kwargs: test_options,
    suite: 'volume',
  )
endforeach
