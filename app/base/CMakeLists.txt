warpwalk_library(base
  SOURCES files.cpp nesting.cpp text.cpp
  USES fmt::fmt nlohmann_json::nlohmann_json simdutf::simdutf)
