<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/organza/Organza/files">
    <file>oz-export-dialog.ui</file>
    <file>oz-file-progress.ui</file>
  </gresource>
</gresources>
