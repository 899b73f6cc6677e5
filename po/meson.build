i18n.gettext('organza', preset: 'glib')
