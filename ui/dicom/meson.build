ui_sources += files('oz-series-chooser.c')
