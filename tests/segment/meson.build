# For test_twin.py.
executable('dump-planes', 'dump-planes.c', dependencies: engine_dep)
