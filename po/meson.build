# Reading the list here makes a new language configure the build again.
catalogues = []
foreach line : fs.read('LINGUAS').split('\n')
  if line != '' and not line.startswith('#')
    catalogues += files(line + '.po')
  endif
endforeach

# build-aux/translations refreshes the template: Meson's own target lacks the models' cards.
translations = i18n.gettext('organza', preset: 'glib')[0]
msgfmt = find_program('msgfmt')
po_dir = meson.current_source_dir()
