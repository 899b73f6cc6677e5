foreach name : ['files', 'reviews', 'series-chooser']
  test(
    name,
    on_screen,
    args: [xvfb_args, executable('test-' + name, 'test-' + name + '.c', dependencies: ui_test_dep)],
    depends: [organza_cli, organza_dicom],
    kwargs: name == 'reviews' ? chooser_test_options : ui_test_options,
    suite: 'files',
  )
endforeach
