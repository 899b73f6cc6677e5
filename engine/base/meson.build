engine_sources += files(
  'oz-error.c',
  'oz-json.c',
  'oz-question.c',
  'oz-redact.c',
  'oz-statistics.c',
  'oz-warnings.c',
)
