warpwalk_library(ui_scene
  SOURCES access_painter.cpp array_layout.cpp array_painter.cpp arrow_painter.cpp block_painter.cpp cell_looks.cpp
          finding_painter.cpp palette.cpp scene_boxes.cpp scene_layout.cpp tile_frames.cpp tree_layout.cpp
          tree_painter.cpp fragment_painter.cpp
          array_rasters.cpp image_layout.cpp image_painter.cpp raster_builder.cpp whole_array.cpp
          graph_painter.cpp sparse_painter.cpp
  USES ui_state ui_widgets)
