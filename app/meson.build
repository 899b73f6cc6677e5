window_sources = files('organza.c')

subdir('cli')
