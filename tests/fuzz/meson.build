fuzz_targets = static_library(
  'fuzz-targets',
  'oz-targets.c',
  c_args: '-DOZ_MODEL_FIXTURES="@0@"'.format(meson.project_source_root() / 'tests/engine/models/fixtures'),
  dependencies: engine_dep,
)

test(
  'cases',
  executable('test-cases', 'test-cases.c', dependencies: test_dep, link_with: fuzz_targets),
  kwargs: test_options,
  suite: 'fuzz',
)

if cc.get_id() == 'clang'
  executable(
    'fuzzer',
    'fuzzer.c',
    dependencies: engine_dep,
    link_with: fuzz_targets,
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endif
