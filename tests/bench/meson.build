executable('bench-network', 'bench-network.c', dependencies: engine_dep)
