fixture = static_library('io-fixture', 'oz-fixture.c', dependencies: test_dep)

foreach name : ['damage', 'geometry', 'images', 'masks', 'replacing', 'samples', 'saving']
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep, link_with: fixture),
    kwargs: test_options,
    suite: 'io',
  )
endforeach
