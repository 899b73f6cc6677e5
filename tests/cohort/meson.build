cases = static_library('cohort-cases', 'oz-cases.c', dependencies: test_dep)

foreach name : ['finding', 'batch', 'patient']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep, link_with: cases),
    depends: backends,
    kwargs: test_options,
    suite: 'cohort',
  )
endforeach

test(
  'worklist',
  on_screen,
  args: [
    xvfb_args,
    executable('test-worklist', 'test-worklist.c', dependencies: ui_test_dep, link_with: [cases, toy]),
  ],
  depends: backends,
  kwargs: test_options + {'env': ui_test_env},
  suite: 'cohort',
)
