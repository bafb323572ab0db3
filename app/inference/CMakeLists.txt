warpwalk_library(inference PACE cold
  SOURCES block_candidates.cpp buffer_guess.cpp data_kinds.cpp geometry.cpp guesses.cpp host_launch.cpp index_flow.cpp infer.cpp
          kernel_traits.cpp launch_search.cpp misfit.cpp name_hints.cpp polynomial.cpp problem_size.cpp shapes.cpp
          size_choice.cpp size_fit.cpp size_rules.cpp trial.cpp
          whole_tiles.cpp
  USES setup)
