cli_sources = files(
  'organza-cli.c',
  'oz-cli-arguments.c',
  'oz-cli-compare.c',
  'oz-cli-compare-pairing.c',
  'oz-cli-devices.c',
  'oz-cli-info.c',
  'oz-cli-json.c',
  'oz-cli-models.c',
  'oz-cli-output.c',
  'oz-cli-segment.c',
  'oz-cli-table.c',
)
