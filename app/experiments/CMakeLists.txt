warpwalk_library(experiments
  SOURCES marks.cpp other_orders.cpp
  USES protocol)
