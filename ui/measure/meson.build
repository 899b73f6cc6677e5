ui_sources += files(
  'oz-cine-panel.c',
  'oz-figure-list.c',
  'oz-measure-page.c',
  'oz-measuring.c',
  'oz-numbering-menu.c',
  'oz-plot-view.c',
)
