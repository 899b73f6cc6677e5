executable('bench-body-part', 'bench-body-part.c', dependencies: engine_dep)
executable('bench-network', 'bench-network.c', dependencies: engine_dep)
executable('bench-patch', 'bench-patch.c', dependencies: engine_dep)
executable('bench-prompt', 'bench-prompt.c', dependencies: test_dep)
