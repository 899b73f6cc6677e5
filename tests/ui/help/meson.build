# Built with the tests, so that it keeps up with the window. build-aux/screenshots runs it.
executable('take-screenshots', 'take-screenshots.c', dependencies: ui_test_dep)
