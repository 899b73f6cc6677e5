foreach name : ['terms', 'colors']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep),
    depends: translations,
    kwargs: test_options,
    suite: 'judge',
  )
endforeach

test(
  'judging',
  on_screen,
  args: [xvfb_args, executable('test-judging', 'test-judging.c', dependencies: ui_test_dep)],
  kwargs: test_options + {'env': ui_test_env},
  suite: 'judge',
)
