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

ui_sources = files(
  'oz-application.c',
  'oz-display.c',
  'oz-job.c',
  'oz-layer-name.c',
  'oz-legend.c',
  'oz-marks.c',
  'oz-model-card-view.c',
  'oz-navigation.c',
  'oz-pane.c',
  'oz-player.c',
  'oz-ruler.c',
  'oz-slice-view-input.c',
  'oz-slice-view-marks.c',
  'oz-slice-view.c',
  'oz-state-identity.c',
  'oz-state-structures.c',
  'oz-state.c',
  'oz-structure-list.c',
  'oz-structure-row.c',
  'oz-toast.c',
  'oz-toolbox.c',
  'oz-viewer.c',
  'oz-window-commands.c',
  'oz-window-contrast.c',
  'oz-window-dialogs.c',
  'oz-window-help.c',
  'oz-window-masks.c',
  'oz-window-open.c',
  'oz-window-parts.c',
  'oz-window-save.c',
  'oz-window-segment.c',
  'oz-window-settings.c',
  'oz-window-show.c',
  'oz-window-status.c',
  'oz-window-view.c',
  'oz-window.c',
)

subdir('cohort')
subdir('dicom')
subdir('edit')
subdir('files')
subdir('judge')
subdir('library')
subdir('measure')
subdir('surface')

ui_dep = declare_dependency(
  link_with: static_library(
    'ui',
    ui_sources,
    ui_resources,
    compiled_schema,
    dependencies: ui_deps,
    include_directories: include_directories('.'),
  ),
  dependencies: ui_deps,
  include_directories: include_directories('.'),
)
