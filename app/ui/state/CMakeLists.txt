warpwalk_library(ui_state PACE cold
  SOURCES clicker.cpp comparison.cpp explorer.cpp guide.cpp highlight.cpp launch_controls.cpp lesson_answers.cpp
          navigator.cpp place.cpp playback.cpp playlist_player.cpp running/live_run.cpp running/precompiler.cpp
          running/run_control.cpp running/run_failure.cpp running/runner.cpp session.cpp source_actions.cpp target.cpp timings.cpp
          walk.cpp
          data_files.cpp
          running/block_recorder.cpp
          shrinker.cpp
  USES experiments replay_closeup ui_storage Threads::Threads)
