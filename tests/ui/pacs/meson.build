test(
  'pacs-window',
  on_screen,
  args: [xvfb_args, executable('test-pacs', 'test-pacs.c', dependencies: ui_test_dep)],
  depends: [backends, orthanc_shim],
  kwargs: ui_test_options,
  suite: 'pacs',
)
