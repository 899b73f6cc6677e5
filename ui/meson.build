ui_deps = [
  engine_dep,
  declare_dependency(
    dependencies: [
      dependency('gtk4', version: '>= 4.8', include_type: 'system'),
      dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
    ],
    compile_args: [
      '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
      '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
      '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
      '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
    ],
  ),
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
