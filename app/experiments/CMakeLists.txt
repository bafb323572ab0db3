warpwalk_library(experiments
  SOURCES marks.cpp other_orders.cpp run_sweep.cpp
  USES protocol)
