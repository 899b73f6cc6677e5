engine_sources += files(
  'oz-atomic-file.c',
  'oz-helper-child.c',
  'oz-helper-process.c',
  'oz-memory.c',
  'oz-program.c',
  'oz-shared-memory.c',
)
