test(
  'scans',
  on_screen,
  args: [xvfb_args, executable('test-scans', 'test-scans.c', dependencies: ui_test_dep)],
  depends: [organza_dicom],
  kwargs: ui_test_options,
  suite: 'scans',
)
