warpwalk_library(ui_views
  SOURCES compare_view.cpp cost_gutter.cpp executed_view.cpp marks_view.cpp memory_view.cpp occupancy_view.cpp
          orders_view.cpp program_console.cpp program_view.cpp scene_view.cpp stage.cpp sweep_plots.cpp sweep_view.cpp
          tree_view.cpp warps_view.cpp
  USES ui_scene ui_panels)
