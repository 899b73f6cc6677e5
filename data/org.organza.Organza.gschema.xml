<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="organza">
  <schema id="org.organza.Organza" path="/org/organza/Organza/">
    <key name="width" type="i">
      <default>1320</default>
      <summary>Width of the window</summary>
    </key>
    <key name="height" type="i">
      <default>720</default>
      <summary>Height of the window</summary>
    </key>
    <key name="maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximised</summary>
    </key>
    <key name="side-bar" type="b">
      <default>true</default>
      <summary>Whether the side bar shows</summary>
    </key>
    <key name="layout" type="s">
      <choices>
        <choice value="axial"/>
        <choice value="coronal"/>
        <choice value="sagittal"/>
        <choice value="surfaces"/>
        <choice value="four"/>
      </choices>
      <default>'four'</default>
      <summary>Which panes show</summary>
    </key>
    <key name="style" type="s">
      <choices>
        <choice value="fill"/>
        <choice value="outline"/>
        <choice value="both"/>
      </choices>
      <default>'both'</default>
      <summary>How the mask is drawn</summary>
    </key>
    <key name="truth-style" type="s">
      <choices>
        <choice value="outline"/>
        <choice value="beside"/>
        <choice value="errors"/>
        <choice value="hidden"/>
      </choices>
      <default>'outline'</default>
      <summary>How the ground truth is drawn</summary>
    </key>
    <key name="opacity" type="d">
      <range min="0" max="1"/>
      <default>0.15</default>
      <summary>Opacity of the mask’s fill</summary>
    </key>
    <key name="show-crosshair" type="b">
      <default>true</default>
      <summary>Whether the crosshair shows</summary>
    </key>
    <key name="show-names" type="b">
      <default>false</default>
      <summary>Whether structures are named in the picture</summary>
    </key>
    <key name="hide-identity" type="b">
      <default>false</default>
      <summary>Whether the names of patients and files are hidden</summary>
    </key>
    <key name="recent-files" type="aay">
      <default>[]</default>
      <summary>Paths of the scans opened last, newest first</summary>
    </key>
  </schema>
</schemalist>
