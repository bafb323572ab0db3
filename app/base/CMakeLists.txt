warpwalk_library(base
  SOURCES files.cpp nesting.cpp text.cpp
  NATIVE_SOURCES codecs.cpp task.cpp
  USES fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  NATIVE_USES simdutf::simdutf zstd::libzstd_shared)
