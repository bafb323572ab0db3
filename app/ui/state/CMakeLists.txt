warpwalk_library(ui_state
  SOURCES clicker.cpp comparison.cpp explorer.cpp guide.cpp highlight.cpp launch_controls.cpp
          launch_saving.cpp live_run.cpp marking.cpp playback.cpp precompiler.cpp runner.cpp session.cpp walk.cpp
  USES experiments replay ui_storage Threads::Threads)
