foreach name : ['callouts', 'mesh', 'picture']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep),
    kwargs: test_options,
    suite: 'surface',
  )
endforeach

benchmark(
  'surface',
  executable('bench-surface', 'bench-surface.c', dependencies: [test_dep, large_scan_dep]),
  suite: 'surface',
)
