engine_sources += files(
  'oz-playlist.c',
  'oz-review-file-open.c',
  'oz-review-file-save.c',
  'oz-review-file.c',
  'oz-review-format.c',
)
