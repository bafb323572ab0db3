warpwalk_library(ui_widgets
  SOURCES camera.cpp camera_input.cpp canvas.cpp fields.cpp file_chooser.cpp menus.cpp theme.cpp
  USES base ui_views ${IMGUI_LIBRARY})
