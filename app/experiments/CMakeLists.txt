warpwalk_library(experiments PACE cold
  SOURCES marks.cpp other_orders.cpp run_sweep.cpp
  USES protocol)
