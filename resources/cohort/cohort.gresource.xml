<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/organza/Organza/cohort">
    <file>oz-desk.ui</file>
    <file>style.css</file>
  </gresource>
</gresources>
