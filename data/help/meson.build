# The man pages and completions are made from what the programs print for --help.
if not meson.can_run_host_binaries()
  subdir_done()
endif

man_dir = get_option('mandir') / 'man1'
folders = {
  'organza.1': man_dir,
  'organza-cli.1': man_dir,
  'organza': data_dir / 'bash-completion' / 'completions',
  'organza-cli': data_dir / 'bash-completion' / 'completions',
  '_organza': data_dir / 'zsh' / 'site-functions',
  '_organza-cli': data_dir / 'zsh' / 'site-functions',
  'organza.fish': data_dir / 'fish' / 'vendor_completions.d',
  'organza-cli.fish': data_dir / 'fish' / 'vendor_completions.d',
}
outputs = []
install_dirs = []
foreach name, folder : folders
  outputs += name
  install_dirs += folder
endforeach

help_files = custom_target(
  'help',
  output: outputs,
  command: [
    find_program('python3'),
    '-B',
    files('generate.py'),
    '@OUTDIR@',
    meson.project_version(),
    organza,
    organza_cli,
  ],
  # With sanitizers, a leak should fail a test and not the build.
  env: {'LSAN_OPTIONS': 'detect_leaks=0'},
  depend_files: ['completion.py', 'usage.py', 'organza.1.in', 'organza-cli.1.in'],
  install: true,
  install_dir: install_dirs,
)
