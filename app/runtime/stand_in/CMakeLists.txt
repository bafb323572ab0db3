# Users' programs are linked with these, so they are data to warpwalk itself.
warpwalk_library(stand_in
  SOURCES heap_blocks.cpp signals.cpp stand_in.cpp system_calls.cpp checkpoints.cpp
  OWN_OPTIONS -fno-exceptions -fno-sanitize=all -U_GLIBCXX_ASSERTIONS)
set_target_properties(stand_in PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "${WARPWALK_DATA}/runtime")
configure_file(removed_calls.cuh "${WARPWALK_DATA}/runtime/removed_calls.cuh" COPYONLY)
