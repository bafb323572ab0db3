warpwalk_library(ui_views PACE cold
  SOURCES compare_view.cpp cost_gutter.cpp error_panel.cpp executed_view.cpp finding_strip.cpp launch_header.cpp
          marks_view.cpp memory_view.cpp occupancy_view.cpp orders_view.cpp program/program_console.cpp
          program/program_view.cpp scene_picture.cpp stage.cpp sweep_plots.cpp sweep_view.cpp threads_view.cpp
          program/timeline_painter.cpp program/timeline_picture.cpp program/timeline_view.cpp tree_view.cpp
          warps_view.cpp fragments_view.cpp close_up.cpp distance_choice.cpp rounds_view.cpp sparse_view.cpp
          card_choice.cpp time/multiprocessor_view.cpp time/plot_axis.cpp time/roofline_view.cpp time/sweep_chart.cpp
          time/time_view.cpp time/timed_view.cpp wrong/contrast_panel.cpp wrong/wrong_map.cpp wrong/wrong_view.cpp
  USES ui_closeup ui_scene ui_timeline)
