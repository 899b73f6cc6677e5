<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/organza/Organza/dicom">
    <file>oz-series-chooser.ui</file>
  </gresource>
</gresources>
