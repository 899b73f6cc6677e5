foreach name : ['air-patches', 'prediction']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: nn_test_dep),
    depends: test_backends,
    kwargs: test_options,
    suite: ['segment', 'nnunet'],
  )
endforeach
