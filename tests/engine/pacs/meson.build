foreach name : ['cache', 'network', 'round-trip']
  test(
    'pacs-' + name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep),
    depends: [organza_cli, backends, orthanc_shim],
    # Its PDF needs the allowance for Fontconfig under the leak checker.
    kwargs: name == 'round-trip' ? ui_test_options : test_options,
    suite: 'pacs',
  )
endforeach
