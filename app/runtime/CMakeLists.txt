warpwalk_library(runtime
  SOURCES allocations.cpp call_places.cpp child.cpp context.cpp crash.cpp device_facts.cpp journal.cpp modules.cpp
          run_program.cpp run_progress.cpp
          calls/copied_results.cpp calls/copy_calls.cpp calls/device_calls.cpp calls/kernel_calls.cpp
          calls/memory_calls.cpp calls/stream_calls.cpp
          launch/finding_places.cpp launch/launch_buffers.cpp launch/launch_memo.cpp launch/launch_watch.cpp
          launch/launcher.cpp
  USES analysis compile cpu ptx CUDA::cudart ${XXHASH_LIBRARY})

add_subdirectory(stand_in)
