<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/organza/Organza">
    <file>icons/scalable/actions/oz-box-symbolic.svg</file>
    <file>icons/scalable/actions/oz-contrast-symbolic.svg</file>
    <file>icons/scalable/actions/oz-crosshair-symbolic.svg</file>
    <file>icons/scalable/actions/oz-ruler-symbolic.svg</file>
    <file>icons/scalable/apps/org.organza.Organza.svg</file>
    <file>oz-model-card.ui</file>
    <file>oz-model-choice.ui</file>
    <file>oz-model-dialog.ui</file>
    <file>oz-model-item.ui</file>
    <file>oz-pane.ui</file>
    <file>oz-slice-view.ui</file>
    <file>oz-structure-list.ui</file>
    <file>oz-structure-row.ui</file>
    <file>oz-viewer.ui</file>
    <file>oz-window.ui</file>
    <file>style.css</file>
  </gresource>
</gresources>
