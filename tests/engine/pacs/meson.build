foreach name : ['cache', 'network', 'round-trip']
  test(
    'pacs-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep),
    depends: [organza_cli, backends, orthanc_shim],
    kwargs: test_options,
    suite: 'pacs',
  )
endforeach
