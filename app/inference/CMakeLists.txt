warpwalk_library(inference
  SOURCES guesses.cpp host_launch.cpp infer.cpp kernel_traits.cpp problem_size.cpp size_fit.cpp trial.cpp
  USES setup)
