warpwalk_library(ui_timeline PACE cold
  SOURCES timeline_chart.cpp timeline_folds.cpp timeline_layout.cpp timeline_marks.cpp timeline_times.cpp timeline_words.cpp
          whereabouts.cpp work_order.cpp
  USES trace)
