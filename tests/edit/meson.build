rig_dep = declare_dependency(
  link_with: static_library('rig', 'oz-rig.c', dependencies: test_dep),
  dependencies: test_dep,
)

faulty_disk_dep = declare_dependency(
  sources: 'oz-disk.c',
  link_args: '-Wl,--wrap=write,--wrap=rename,--wrap=unlink',
)

foreach name, extra : {
  'tools': [],
  'history': [],
  'neighbours': [],
  'journal': faulty_disk_dep,
  'kill': faulty_disk_dep,
}
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: [rig_dep, extra]),
    depends: organza_dicom,
    kwargs: test_options,
    suite: 'edit',
  )
endforeach

test(
  'pointer',
  on_screen,
  args: [xvfb_args, executable('test-pointer', 'test-pointer.c', dependencies: ui_test_dep)],
  kwargs: test_options + {'env': ui_test_env},
  suite: 'edit',
)

executable('correct-file', 'correct-file.c', dependencies: rig_dep)

benchmark(
  'edit',
  on_screen,
  args: [
    xvfb_args,
    executable('bench-edit', 'bench-edit.c', dependencies: [ui_test_dep, large_scan_dep]),
  ],
  env: ui_test_env,
  timeout: 600,
  suite: 'edit',
)
