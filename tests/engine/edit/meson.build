test_editor_dep = declare_dependency(
  link_with: static_library('test-editor', 'oz-test-editor.c', dependencies: test_dep),
  dependencies: test_dep,
)

faulty_disk_dep = declare_dependency(
  sources: 'oz-disk.c',
  link_args: '-Wl,--wrap=write,--wrap=rename,--wrap=unlink',
)

foreach name, extra : {
  'document': [],
  'tools': [],
  'operations': [],
  'history': [],
  'neighbours': [],
  'journal': faulty_disk_dep,
  'kill': faulty_disk_dep,
}
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [test_editor_dep, extra]),
    depends: organza_dicom,
    kwargs: test_options,
    suite: 'edit',
  )
endforeach

executable('correct-file', 'correct-file.c', dependencies: test_editor_dep)
