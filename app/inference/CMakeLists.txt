warpwalk_library(inference
  SOURCES block_candidates.cpp guesses.cpp host_launch.cpp infer.cpp kernel_traits.cpp name_hints.cpp problem_size.cpp
          size_fit.cpp trial.cpp
  USES setup)
