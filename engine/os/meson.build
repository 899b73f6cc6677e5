engine_deps += dependency('libzip')

engine_sources += files(
  'oz-atomic-file.c',
  'oz-file-lock.c',
  'oz-file-stamp.c',
  'oz-file.c',
  'oz-folder.c',
  'oz-helper-child.c',
  'oz-helper-process.c',
  'oz-memory.c',
  'oz-path.c',
  'oz-permissions.c',
  'oz-program.c',
  'oz-shared-memory.c',
  'oz-signals.c',
  'oz-thread.c',
  'oz-unpacker.c',
  'oz-zip.c',
)

single_file_sources = files('oz-single-file.c')
