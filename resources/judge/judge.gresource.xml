<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/organza/Organza/judge">
    <file>oz-judge.ui</file>
    <file>oz-pairing-dialog.ui</file>
    <file>oz-pairing-row.ui</file>
    <file>oz-score-panel.ui</file>
    <file>style.css</file>
  </gresource>
</gresources>
