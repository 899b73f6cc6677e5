engine_sources += files(
  'oz-camera.c',
  'oz-mesh-cells.c',
  'oz-mesh-march.c',
  'oz-mesh-smooth.c',
  'oz-mesh.c',
  'oz-picture-raster.c',
  'oz-picture-relief.c',
  'oz-picture-tags.c',
  'oz-picture.c',
  'oz-stage.c',
  'oz-stl.c',
  'oz-shells.c',
)
