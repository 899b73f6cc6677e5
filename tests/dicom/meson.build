scanner = static_library('dicom-scanner', 'oz-scanner.c', dependencies: test_dep)

foreach name : ['seg', 'series']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep, link_with: scanner),
    depends: organza_dicom,
    kwargs: test_options,
    suite: 'dicom',
  )
endforeach

test(
  'chooser',
  on_screen,
  args: [xvfb_args, executable('test-chooser', 'test-chooser.c', dependencies: ui_test_dep)],
  kwargs: test_options + {'env': ui_test_env},
  suite: 'dicom',
)
