warpwalk_library(ui_widgets PACE cold
  SOURCES advance_measurer.cpp camera.cpp camera_input.cpp canvas.cpp fields.cpp file_chooser.cpp menus.cpp raster.cpp
          still_surface.cpp svg_document.cpp theme.cpp
  USES base
  NATIVE_USES export)
