warpwalk_library(runtime
  SOURCES allocations.cpp call_places.cpp child.cpp context.cpp copied_results.cpp copy_calls.cpp crash.cpp
          device_calls.cpp device_facts.cpp finding_places.cpp journal.cpp kernel_calls.cpp launch_buffers.cpp
          launch_memo.cpp launch_watch.cpp launcher.cpp memory_calls.cpp modules.cpp run_program.cpp run_progress.cpp stream_calls.cpp
  USES analysis compile cpu ptx CUDA::cudart ${XXHASH_LIBRARY})

add_subdirectory(stand_in)
