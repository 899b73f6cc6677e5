foreach name : ['pieces', 'segment', 'stream', 'suit']
  program = executable('test-' + name, 'test-' + name + '.c', dependencies: nn_test_dep)
  test(name, program, kwargs: test_options, depends: [test_backends, models], suite: 'segment')
endforeach

# For test_twin.py.
executable('dump-planes', 'dump-planes.c', dependencies: engine_dep)
