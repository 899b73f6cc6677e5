foreach name : ['seg', 'series']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep),
    depends: organza_dicom,
    kwargs: test_options,
    suite: 'dicom',
  )
endforeach
