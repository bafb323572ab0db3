warpwalk_library(analysis
  SOURCES bad_accesses.cpp cost.cpp event_keeper.cpp initialisation.cpp launch_analysis.cpp launch_limits.cpp
          print_output.cpp progress.cpp results.cpp witnesses.cpp
  USES trace)
