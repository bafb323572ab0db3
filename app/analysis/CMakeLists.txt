warpwalk_library(analysis
  SOURCES background_sink.cpp bad_accesses.cpp bounds_cures.cpp conflicts.cpp cost.cpp coverage.cpp divergence.cpp
          effects.cpp event_keeper.cpp happens_before.cpp initialisation.cpp launch_analysis.cpp launch_limits.cpp parties.cpp print_output.cpp
          progress.cpp race_cures.cpp races.cpp results.cpp rounding.cpp shadow.cpp spare_threads.cpp traffic.cpp
          vector_clock.cpp warp_meetings.cpp witness_log.cpp witnesses.cpp written_buffers.cpp
  USES replay trace Threads::Threads)
