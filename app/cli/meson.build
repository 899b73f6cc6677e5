cli_sources = files('organza-cli.c')
