ui_sources += files('oz-series-chooser.c')
ui_sources += gnome.compile_resources(
  'oz-dicom-resources',
  '../../resources/dicom/dicom.gresource.xml',
  source_dir: '../../resources/dicom',
  c_name: 'oz_dicom',
  extra_args: '--manual-register',
)
