engine_sources += files(
  'oz-mesh-cells.c',
  'oz-mesh-march.c',
  'oz-mesh-smooth.c',
  'oz-mesh.c',
  'oz-stl.c',
)
