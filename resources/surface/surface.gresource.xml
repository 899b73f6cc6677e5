<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/organza/Organza/surface">
    <file>oz-surface-view.ui</file>
  </gresource>
</gresources>
