<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/neural-demosaic">
    <file>fast.safetensors</file>
    <file>fast-quad.safetensors</file>
    <file>fast-xtrans.safetensors</file>
    <file>best.safetensors</file>
    <file>best-quad.safetensors</file>
    <file>best-xtrans.safetensors</file>
  </gresource>
</gresources>
