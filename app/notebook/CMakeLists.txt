warpwalk_library(notebook PACE cold
  SOURCES cell_arrays.cpp cell_picture.cpp cell_view.cpp pixel_drawing.cpp relay.cpp stored_run.cpp
  USES ui_panels web_server ${PLUTOVG_LIBRARY})
