foreach name : ['batch', 'discovery', 'patient', 'team']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep),
    depends: backends,
    kwargs: test_options,
    suite: 'cohort',
  )
endforeach
