# What ./run needs to build the viewer for browsers. It is installed when something first needs that.
name: warpwalk-web
channels:
  - conda-forge
dependencies:
  - emscripten=4.0.9
  - nodejs
  - woff2
  - zstd=1.5
