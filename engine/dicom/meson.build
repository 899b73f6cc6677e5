engine_sources += files(
  'oz-cielab.c',
  'oz-dataset.c',
  'oz-decoder-pool.c',
  'oz-dicom-file.c',
  'oz-dicom-image.c',
  'oz-dicom-masks.c',
  'oz-dicom-plane.c',
  'oz-encoder.c',
  'oz-grid-fit.c',
  'oz-lut.c',
  'oz-plane-traits.c',
  'oz-polygon.c',
  'oz-references.c',
  'oz-rtstruct.c',
  'oz-seg-header.c',
  'oz-seg-read.c',
  'oz-seg-write.c',
  'oz-segment-item.c',
  'oz-segment-set.c',
  'oz-series-index-choose.c',
  'oz-series-index.c',
  'oz-slabs.c',
  'oz-spans.c',
  'oz-stack-frames.c',
  'oz-stack-gather.c',
  'oz-stack.c',
  'oz-voxels.c',
)

# Only the helper links GDCM, which has no pkg-config file.
dicom_helper_sources = files(
  'helper/oz-charset.c',
  'helper/oz-codestream.c',
  'helper/oz-dicom-helper.c',
  'helper/oz-frame-reader.c',
  'helper/oz-gdcm.cc',
  'helper/oz-header.c',
  'oz-dataset.c',
  'oz-lut.c',
)
dicom_helper_deps = [
  dependency('glib-2.0'),
  dependency('zlib'),
  declare_dependency(
    compile_args: '-isystem/usr/include/gdcm-3.0',
    dependencies: [
      cxx.find_library('gdcmCommon'),
      cxx.find_library('gdcmDSED'),
      cxx.find_library('gdcmMSFF'),
    ],
  ),
]
