engine_sources += files(
  'oz-backend.c',
  'oz-graph-fuse.c',
  'oz-graph-memory.c',
  'oz-graph-mirrors.c',
  'oz-graph.c',
  'oz-weights.c',
)
engine_deps += [dependency('gmodule-no-export-2.0'), dependency('libisal')]

# Modules do not link the engine; they take only these of its files.
backend_sources = files('../base/oz-error.c', 'oz-graph-support.c')
backends = []

subdir('cpu')
subdir('cuda')
