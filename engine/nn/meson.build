engine_sources += files(
  'oz-backend.c',
  'oz-graph-fuse.c',
  'oz-graph-memory.c',
  'oz-graph-mirrors.c',
  'oz-graph.c',
  'oz-weights.c',
)
engine_deps += [dependency('gmodule-no-export-2.0'), dependency('libisal')]

# Modules do not link the engine; they take only its error helpers.
backend_sources = files('../base/oz-error.c')
backends = []

subdir('cpu')
subdir('cuda')
