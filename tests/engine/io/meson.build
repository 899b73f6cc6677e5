fixture = static_library('io-fixture', 'oz-fixture.c', dependencies: test_dep)

foreach name : [
  'damage',
  'formats',
  'geometry',
  'images',
  'label-tables',
  'masks',
  'placement',
  'replacing',
  'samples',
  'saving',
  'text-headers',
]
  test(
    name,
    executable('test-' + name, 'test-' + name + '.c', dependencies: test_dep, link_with: fixture),
    kwargs: test_options,
    suite: 'io',
  )
endforeach
