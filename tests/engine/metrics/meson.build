foreach name : ['error-profile', 'metric-table', 'pairing', 'scores']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', 'oz-row.c', dependencies: test_dep),
    kwargs: test_options,
    suite: 'metrics',
  )
endforeach

benchmark(
  'compare',
  executable('bench-compare', 'bench-compare.c', dependencies: test_dep),
  suite: 'metrics',
)
