ui_sources += files(
  'oz-box-plot.c',
  'oz-desk-bar.c',
  'oz-desk-batch.c',
  'oz-desk-join.c',
  'oz-desk-numbering.c',
  'oz-desk-open.c',
  'oz-desk-page.c',
  'oz-desk-table.c',
  'oz-desk.c',
)
