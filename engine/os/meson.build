engine_sources += files(
  'oz-atomic-file.c',
  'oz-program.c',
)
