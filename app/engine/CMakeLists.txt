warpwalk_library(engine
  SOURCES engine.cpp optimised.cpp preparation.cpp serial.cpp sweep_work.cpp user_choices.cpp whole_program.cpp
          worker.cpp
  USES gpu inference runtime ${XXHASH_LIBRARY})
