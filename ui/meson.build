gtk_dep = dependency('gtk4', version: '>= 4.8', include_type: 'system')
ui_deps = [
  engine_dep,
  gtk_dep,
  dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
]

ui_sources = []

subdir('core')
subdir('viewer')
subdir('files')
subdir('scans')
subdir('segment')
subdir('edit')
subdir('compare')
subdir('measure')
subdir('cohort')
subdir('pacs')
subdir('help')
subdir('window')

ui_dep = declare_dependency(
  link_with: static_library(
    'ui',
    ui_sources,
    ui_resources,
    compiled_schema,
    dependencies: ui_deps,
  ),
  dependencies: ui_deps,
)
