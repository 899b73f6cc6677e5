ui_sources += files(
  'oz-cine-panel.c',
  'oz-figure-list.c',
  'oz-findings-edit.c',
  'oz-measure-page-commands.c',
  'oz-measure-page-findings.c',
  'oz-measure-page-lesions.c',
  'oz-measure-page.c',
  'oz-measure-tool.c',
  'oz-measuring.c',
  'oz-numbering-menu.c',
  'oz-plot-view.c',
)
