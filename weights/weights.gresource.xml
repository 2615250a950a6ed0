<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/neural-demosaic">
    <file>fast.safetensors</file>
    <file>best.safetensors</file>
  </gresource>
</gresources>
