engine_sources += files(
  'oz-pacs-cache.c',
  'oz-pacs-call.c',
  'oz-pacs-find.c',
  'oz-pacs-retrieve.c',
  'oz-pacs-send.c',
  'oz-pacs-settings.c',
)

# Only the helper links DCMTK. Its pkg-config file would have it load every one of its libraries.
dcmtk_helper_sources = files(
  '../dicom/helper/oz-charset.c',
  '../dicom/helper/oz-dcmtk.cc',
  '../dicom/oz-dataset.c',
  '../os/oz-file-stamp.c',
  '../os/oz-file.c',
  '../os/oz-helper-child.c',
  '../os/oz-permissions.c',
  '../os/oz-socket.c',
  'helper/oz-association.cc',
  'helper/oz-pacs-helper.cc',
  'helper/oz-retrieve.cc',
)
dcmtk_helper_deps = [dependency('glib-2.0'), dependency('openssl')]
foreach name : ['dcmtls', 'dcmnet', 'dcmdata', 'oflog', 'ofstd']
  dcmtk_helper_deps += cxx.find_library(name)
endforeach
