foreach name : ['cine', 'cut-off', 'measure']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep),
    kwargs: test_options,
    suite: 'measure',
  )
endforeach

test(
  'measuring',
  on_screen,
  args: [
    xvfb_args,
    executable('test-measuring', 'test-measuring.c', link_with: toy, dependencies: ui_test_dep),
  ],
  kwargs: test_options + {'env': ui_test_env},
  suite: 'measure',
)
