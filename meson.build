project(
  'organza',
  ['c', 'cpp'],
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu17', 'cpp_std=gnu++17', 'warning_level=2', 'buildtype=release'],
)

cc = meson.get_compiler('c')
cxx = meson.get_compiler('cpp')
fs = import('fs')
gnome = import('gnome')
i18n = import('i18n')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  '-DGETTEXT_PACKAGE="organza"',
  '-DG_LOG_DOMAIN="organza"',
  '-Wno-unused-parameter',
  '-Wformat=2',
  '-Wmissing-prototypes',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wvla',
  '-fno-math-errno',
  language: 'c',
)
# On ARM64, char has no sign, and GCC fuses every multiplication and addition that it can. Both would
# change results, such as the voxel in which a point lies. The CPU back end asks for fusing itself.
if host_machine.cpu_family() != 'x86_64'
  add_project_arguments('-fsigned-char', '-ffp-contract=off', language: ['c', 'cpp'])
endif

application_id = 'org.organza.Organza'
backend_dir = get_option('libdir') / 'organza'
model_dir = get_option('datadir') / 'organza' / 'models'
# The window's Help reads this copy, because some systems leave share/doc out.
manual_dir = get_option('datadir') / 'organza' / 'manual'

config = configuration_data()
config.set_quoted('OZ_VERSION', meson.project_version())
config.set_quoted('OZ_APPLICATION_ID', application_id)
config.set_quoted('OZ_PREFIX', get_option('prefix'))
config.set_quoted('OZ_BIN_DIR', get_option('bindir'))
config.set_quoted('OZ_BACKEND_DIR', backend_dir)
config.set_quoted('OZ_MODEL_DIR', model_dir)
config.set_quoted('OZ_MANUAL_DIR', manual_dir)
config.set_quoted('OZ_LOCALE_DIR', get_option('localedir'))
configure_file(output: 'config.h', configuration: config)
# Tells the programs below it to use the models and back ends of the build folder.
configure_file(output: 'organza-uninstalled', configuration: {})
# Headers are included by their path from here, such as "engine/volume/oz-grid.h".
root_include = include_directories('.')

subdir('po')
subdir('data')
subdir('engine')
subdir('resources')
subdir('ui')
subdir('app')

allocation_guard_sources = files('engine/os/oz-allocation-guard.c')
single_file_dep = []
if get_option('single_file')
  single_file_dep = declare_dependency(sources: single_file_sources)
  dcmtk_helper_sources += files('engine/os/oz-program.c')
endif

# Declared here so that they land at the top of the build folder.
organza = executable(
  'organza',
  window_sources,
  dependencies: [ui_dep, single_file_dep],
  install: true,
)
organza_cli = executable(
  'organza-cli',
  [cli_sources, allocation_guard_sources],
  dependencies: [engine_dep, single_file_dep],
  install: true,
)
organza_gpu = executable(
  'organza-gpu',
  'app/organza-gpu.c',
  dependencies: [engine_dep, single_file_dep],
  install: true,
  install_dir: backend_dir,
)
organza_dicom = executable(
  'organza-dicom',
  ['app/organza-dicom.c', dicom_helper_sources, allocation_guard_sources],
  dependencies: dicom_helper_deps,
  include_directories: root_include,
  install: true,
  install_dir: backend_dir,
)
organza_dcmtk = executable(
  'organza-dcmtk',
  ['app/organza-dcmtk.c', dcmtk_helper_sources],
  dependencies: [dcmtk_helper_deps, single_file_dep],
  include_directories: root_include,
  install: true,
  install_dir: backend_dir,
)
backends += [organza_gpu, organza_dcmtk, organza_dicom]
alias_target('programs', organza, organza_cli, backends, models, translations)

doc_dir = get_option('datadir') / 'doc' / 'organza'
install_data('README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', 'LICENSE', install_dir: doc_dir)
install_subdir('docs', install_dir: doc_dir)
install_subdir('docs', install_dir: manual_dir, strip_directory: true)
# From the build folder, Help shows the pages as they are in the sources.
run_command(
  ['ln', '-sfn', meson.current_source_dir() / 'docs', meson.current_build_dir() / 'manual'],
  check: true,
)
subdir('data/help')

if get_option('tests')
  subdir('tests')
endif
