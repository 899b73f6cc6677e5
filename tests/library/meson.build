foreach name : ['box', 'library']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep, link_with: runner),
    depends: [organza_cli, backends, models],
    kwargs: test_options,
    suite: 'library',
  )
endforeach

test(
  'choosing',
  on_screen,
  args: [
    xvfb_args,
    executable('test-choosing', 'test-choosing.c', link_with: toy, dependencies: ui_test_dep),
  ],
  depends: [backends, models, executable('drag-source', 'drag-source.c', dependencies: ui_test_dep)],
  kwargs: test_options + {'env': ui_test_env},
  suite: 'library',
)
