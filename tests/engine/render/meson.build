foreach name : ['contrast', 'planes', 'render', 'reslice', 'scene']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep),
    kwargs: test_options,
    suite: 'render',
  )
endforeach

executable('draw-plane', 'draw-plane.c', dependencies: test_dep)

benchmark(
  'render',
  executable('bench-render', 'bench-render.c', dependencies: [test_dep, dependency('cairo')]),
  suite: 'render',
)
