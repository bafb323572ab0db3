warpwalk_library(setup
  SOURCES build.cpp instances.cpp setup.cpp
  USES analysis compile cpu protocol ptx)
