warpwalk_library(source PACE cold
  SOURCES diagnostics.cpp facts.cpp host_lines.cpp signature.cpp snippet.cpp source_scan.cpp syntax.cpp tokens.cpp
          device_part.cpp launching_code.cpp top_level.cpp
          constants.cpp serial_part.cpp
  USES trace)
