warpwalk_library(engine
  SOURCES devices.cpp engine.cpp fixed_shapes.cpp local_backend.cpp optimised.cpp preparation.cpp serial.cpp
          sweep_work.cpp user_choices.cpp user_values.cpp whole_program.cpp every_kernel.cpp without_host_code.cpp
          solve/arguments.cpp solve/lengths.cpp solve/scalars.cpp solve/solve_call.cpp solve/usage.cpp
          user_images.cpp
          expected_values.cpp
          user_constants.cpp small/scales.cpp small/search.cpp small/stand_in.cpp small/variations.cpp
  USES inference runtime ${XXHASH_LIBRARY})
