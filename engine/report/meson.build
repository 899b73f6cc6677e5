engine_deps += [
  dependency('pangocairo', include_type: 'system'),
  dependency('cairo-pdf', version: '>= 1.16', include_type: 'system'),
]
engine_sources += files(
  'oz-draw-measurement.c',
  'oz-draw.c',
  'oz-orientation-marker.c',
  'oz-pages.c',
  'oz-pdf-table.c',
  'oz-plot.c',
  'oz-report-dicom.c',
  'oz-report-estimates.c',
  'oz-report-facts.c',
  'oz-report-figures.c',
  'oz-report-findings.c',
  'oz-report-slices.c',
  'oz-report-tables.c',
  'oz-report-tags.c',
  'oz-report.c',
)
