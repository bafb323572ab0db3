warpwalk_library(base
  SOURCES files.cpp huge_pages.cpp nesting.cpp text.cpp
  NATIVE_SOURCES codecs.cpp task.cpp
  USES fmt::fmt nlohmann_json::nlohmann_json Threads::Threads
  NATIVE_USES simdutf::simdutf zstd::libzstd_shared)
