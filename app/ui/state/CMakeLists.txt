warpwalk_library(ui_state
  SOURCES clicker.cpp comparison.cpp explorer.cpp guide.cpp highlight.cpp launch_controls.cpp live_run.cpp marking.cpp
          navigator.cpp place.cpp playback.cpp playlist_player.cpp precompiler.cpp run_control.cpp run_failure.cpp
          runner.cpp session.cpp source_actions.cpp target.cpp walk.cpp
  USES experiments replay ui_storage Threads::Threads)
