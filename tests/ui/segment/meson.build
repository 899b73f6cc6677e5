drag_source = executable('drag-source', 'drag-source.c', dependencies: ui_test_dep)

foreach name : ['checking', 'choosing', 'importing']
  test(
    name,
    on_screen,
    args: [xvfb_args, executable('test-' + name, 'test-' + name + '.c', dependencies: ui_test_dep)],
    depends: [backends, models, drag_source],
    kwargs: ui_test_options,
    suite: 'segment',
  )
endforeach
