# The validators are found when the tests run, so that building the program does not need them.
validators = {
  'desktop-file': ['desktop-file-validate', desktop_data['applications']],
  'appstream': [files('check-appstream'), desktop_data['metainfo']],
  'mime-types': [files('check-mime-types'), desktop_data['mime/packages']],
}
if meson.can_run_host_binaries()
  validators += {'man-pages': ['mandoc', '-Tlint', '-Wwarning', help_files[0], help_files[1]]}
endif

foreach name, command : validators
  test(name, find_program('env'), args: command, suite: 'install')
endforeach
