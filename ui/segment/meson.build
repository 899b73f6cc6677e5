ui_sources += files(
  'oz-box-tool.c',
  'oz-channel-question.c',
  'oz-import-questions.c',
  'oz-mask-check.c',
  'oz-model-dialog.c',
  'oz-model-library.c',
  'oz-model-picker.c',
  'oz-segment-panel.c',
  'oz-structure-chooser.c',
)
