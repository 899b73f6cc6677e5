ui_sources += files(
  'oz-pacs-browser.c',
  'oz-pacs-feature.c',
  'oz-pacs-sender.c',
  'oz-pacs-servers.c',
  'oz-pacs-table.c',
)
