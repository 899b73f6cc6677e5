engine_sources += files(
  'oz-atomic-file.c',
  'oz-caret-table.c',
  'oz-io.c',
  'oz-labeller.c',
  'oz-nifti-geometry.c',
  'oz-nifti-header.c',
  'oz-nifti-read.c',
  'oz-nifti-structures.c',
  'oz-nifti-write.c',
  'oz-reader.c',
  'oz-writer.c',
)

# niftilib has no pkg-config file, and its headers include each other by bare name.
engine_deps += [
  dependency('libisal'),
  declare_dependency(
    compile_args: '-isystem/usr/include/nifti',
    dependencies: cc.find_library('nifti2'),
  ),
]
