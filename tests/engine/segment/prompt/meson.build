foreach name : ['prompt', 'prompter']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: nn_test_dep),
    depends: [organza_cli, test_backends, models],
    kwargs: test_options,
    suite: ['segment', 'edit'],
  )
endforeach

# For test_prompt_twin.py.
executable('dump-pass', 'dump-pass.c', dependencies: engine_dep)
