foreach name : ['callouts', 'mesh', 'render-3d']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep),
    kwargs: test_options,
    suite: 'mesh',
  )
endforeach

benchmark('mesh', executable('bench-mesh', 'bench-mesh.c', dependencies: test_dep), suite: 'mesh')
