ui_deps += dependency('md4c')

ui_sources += files(
  'oz-manual-page.c',
  'oz-manual-view.c',
  'oz-manual-window.c',
  'oz-manual.c',
)
