ui_sources += files(
  'oz-box-plot.c',
  'oz-cohort-view-bar.c',
  'oz-cohort-view-batch.c',
  'oz-cohort-view-join.c',
  'oz-cohort-view-numbering.c',
  'oz-cohort-view-open.c',
  'oz-cohort-view-page.c',
  'oz-cohort-view-table.c',
  'oz-cohort-view.c',
)
