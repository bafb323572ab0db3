warpwalk_library(ui_editor PACE cold
  SOURCES code_rows.cpp editor_keys.cpp text_buffer.cpp
  USES source ui_widgets)
