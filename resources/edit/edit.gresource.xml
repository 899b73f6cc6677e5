<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/organza/Organza/edit">
    <file>oz-edit.ui</file>
    <file>oz-long-name.ui</file>
    <file>oz-short-name.ui</file>
    <file>oz-structure-forms.ui</file>
  </gresource>
  <gresource prefix="/org/organza/Organza/icons/scalable/actions">
    <file alias="oz-brush-symbolic.svg">icons/oz-brush-symbolic.svg</file>
    <file alias="oz-eraser-symbolic.svg">icons/oz-eraser-symbolic.svg</file>
    <file alias="oz-fill-symbolic.svg">icons/oz-fill-symbolic.svg</file>
    <file alias="oz-interpolate-symbolic.svg">icons/oz-interpolate-symbolic.svg</file>
    <file alias="oz-island-symbolic.svg">icons/oz-island-symbolic.svg</file>
    <file alias="oz-lasso-symbolic.svg">icons/oz-lasso-symbolic.svg</file>
    <file alias="oz-polygon-symbolic.svg">icons/oz-polygon-symbolic.svg</file>
    <file alias="oz-region-symbolic.svg">icons/oz-region-symbolic.svg</file>
    <file alias="oz-reshape-symbolic.svg">icons/oz-reshape-symbolic.svg</file>
  </gresource>
</gresources>
