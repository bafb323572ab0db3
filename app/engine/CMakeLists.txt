warpwalk_library(engine
  SOURCES devices.cpp engine.cpp fixed_shapes.cpp local_backend.cpp optimised.cpp preparation.cpp serial.cpp
          sweep_work.cpp user_choices.cpp user_values.cpp whole_program.cpp
  USES inference runtime ${XXHASH_LIBRARY})
