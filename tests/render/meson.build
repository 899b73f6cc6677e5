foreach name : ['contrast', 'render', 'scene']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep),
    kwargs: test_options,
    suite: 'render',
  )
endforeach

large_scan_dep = declare_dependency(
  link_with: static_library('large-scan', 'oz-large-scan.c', dependencies: engine_dep),
)

benchmark(
  'render',
  executable(
    'bench-render',
    'bench-render.c',
    dependencies: [test_dep, large_scan_dep, dependency('cairo')],
  ),
  suite: 'render',
)
