ui_sources += files(
  'oz-annotations.c',
  'oz-color-swatch.c',
  'oz-display-settings.c',
  'oz-frame-results.c',
  'oz-job.c',
  'oz-live-result.c',
  'oz-mask-layer-name.c',
  'oz-state-identity.c',
  'oz-state-structures.c',
  'oz-state.c',
  'oz-toast.c',
  'oz-toolbox.c',
)
