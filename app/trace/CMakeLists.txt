warpwalk_library(trace BROWSER_PACE cold
  SOURCES cost.cpp defined_bytes.cpp dimensions.cpp events.cpp features.cpp finding.cpp fragment_merger.cpp launch.cpp memory.cpp
          mnemonic.cpp print_format.cpp program.cpp program_run.cpp range_log.cpp recording.cpp thread_position.cpp value.cpp
          verdict.cpp collective/cooperation.cpp collective/matrix.cpp collective/partial_barriers.cpp device/card.cpp
          device/console.cpp device/estimate.cpp device/schedule.cpp file/migration.cpp file/packed_bytes.cpp file/recording_file.cpp file/validate.cpp
          result/checked_result.cpp
  USES base)
