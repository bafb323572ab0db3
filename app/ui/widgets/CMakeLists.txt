warpwalk_library(ui_widgets
  SOURCES camera.cpp camera_input.cpp canvas.cpp fields.cpp file_chooser.cpp menus.cpp svg_document.cpp svg_surface.cpp
          theme.cpp
          raster.cpp
  USES base
  NATIVE_USES export)
