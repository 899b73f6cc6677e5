ui_sources += files(
  'oz-application.c',
  'oz-window-commands.c',
  'oz-window-contrast.c',
  'oz-window-feature-host.c',
  'oz-window-help.c',
  'oz-window-masks.c',
  'oz-window-presentation.c',
  'oz-window-segment.c',
  'oz-window-settings.c',
  'oz-window-status.c',
  'oz-window-view.c',
  'oz-window.c',
)
