engine_sources += files(
  'oz-compare.c',
  'oz-distance.c',
  'oz-lattice.c',
  'oz-names.c',
  'oz-overlap.c',
  'oz-pairing.c',
  'oz-surface.c',
)
