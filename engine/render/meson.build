engine_sources += files(
  'oz-contrast.c',
  'oz-instance.c',
  'oz-planes.c',
  'oz-reslice-cells.c',
  'oz-reslice-image.c',
  'oz-reslice-labels.c',
  'oz-reslice-sampling.c',
  'oz-reslice.c',
  'oz-scene.c',
  'oz-slice-labels.c',
  'oz-view-text.c',
  'oz-view.c',
)
