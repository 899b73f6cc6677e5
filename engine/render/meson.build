engine_sources += files(
  'oz-contrast.c',
  'oz-instance.c',
  'oz-render-labels.c',
  'oz-render.c',
  'oz-scene.c',
  'oz-view-text.c',
  'oz-view.c',
)
