warpwalk_library(engine PACE cold
  SOURCES devices.cpp engine.cpp estimating.cpp expected_values.cpp fixed_shapes.cpp following.cpp local_backend.cpp optimised.cpp preparation.cpp
          serial.cpp sweep_work.cpp user_choices.cpp user_constants.cpp user_images.cpp user_values.cpp
          without_host_code.cpp small/scales.cpp small/search.cpp small/stand_in.cpp small/variations.cpp
  NATIVE_SOURCES every_kernel.cpp whole_program.cpp solve/arguments.cpp solve/lengths.cpp solve/scalars.cpp
                 solve/solve_call.cpp solve/usage.cpp
  USES estimate inference
  NATIVE_USES runtime)
