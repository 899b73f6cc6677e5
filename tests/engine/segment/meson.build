foreach name : [
  'coarse-pass',
  'gpu',
  'gpu-patches',
  'input-check',
  'model-install',
  'postprocess',
  'segment',
  'segment-box',
  'segmenter',
  'slice-inference',
  'trust',
]
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: nn_test_dep),
    depends: [organza_cli, test_backends, models],
    kwargs: test_options,
    suite: 'segment',
  )
endforeach

# For test_twin.py.
executable('dump-planes', 'dump-planes.c', dependencies: engine_dep)

subdir('patches')
subdir('prompt')
