ui_dep = engine_dep
