warpwalk_library(ui_closeup PACE cold
  SOURCES axis_plan.cpp block_figure.cpp folded_axis.cpp launch_maps.cpp product_figure.cpp rounds_figure.cpp sheet.cpp
          sheet_folder.cpp sheet_layout.cpp sheet_painter.cpp strip_arrows.cpp
  USES replay_closeup ui_scene)
