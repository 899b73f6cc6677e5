foreach name : ['cut-off', 'row-runs', 'row-runs-geometry']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep),
    kwargs: test_options,
    suite: 'labels',
  )
endforeach
