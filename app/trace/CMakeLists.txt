warpwalk_library(trace
  SOURCES card.cpp cost.cpp events.cpp features.cpp files.cpp finding.cpp fragment_merger.cpp launch.cpp memory.cpp
          migration.cpp mnemonic.cpp nesting.cpp print_format.cpp program.cpp program_run.cpp recording.cpp recording_file.cpp text.cpp
          thread_position.cpp validate.cpp value.cpp verdict.cpp
  USES fmt::fmt nlohmann_json::nlohmann_json simdutf::simdutf zstd::libzstd_shared)
