<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/organza/Organza/measure">
    <file>oz-cine-panel.ui</file>
    <file>oz-figure-list.ui</file>
    <file>oz-measure-page.ui</file>
    <file>style.css</file>
  </gresource>
</gresources>
