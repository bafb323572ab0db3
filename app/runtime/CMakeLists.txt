warpwalk_library(runtime
  SOURCES allocations.cpp call_places.cpp child.cpp context.cpp crash.cpp device_facts.cpp journal.cpp modules.cpp
          run_program.cpp run_progress.cpp
          calls/copied_results.cpp calls/copy_calls.cpp calls/copy_sides.cpp calls/device_calls.cpp
          calls/host_calls.cpp calls/kernel_calls.cpp calls/memory_calls.cpp calls/memset_calls.cpp calls/stream_calls.cpp
          calls/work.cpp calls/solve_calls.cpp
          checks/host_buffers.cpp checks/leaks.cpp checks/memset_values.cpp checks/missing_sync.cpp
          checks/unread_results.cpp checks/untimed_work.cpp
          host/dwarf_entry.cpp host/host_memory.cpp host/host_source.cpp host/host_variables.cpp host/unset_marks.cpp
          launch/finding_places.cpp launch/launch_buffers.cpp launch/launch_memo.cpp launch/launch_watch.cpp
          launch/launcher.cpp launch/optimised_launches.cpp launch/previewer.cpp
          libraries/cublas.cpp libraries/cublas_copies.cpp libraries/cublas_matrices.cpp libraries/cublas_products.cpp
          libraries/cublas_vectors.cpp libraries/curand.cpp libraries/library.cpp libraries/library_work.cpp
          libraries/multiplier.cpp libraries/operand.cpp
          streams/byte_set.cpp streams/pending_accesses.cpp streams/stream_order.cpp streams/streams.cpp
          streams/timeline_log.cpp
          checks/size_mistake.cpp
          results/fetched_result.cpp results/host_arrays.cpp results/own_verdict.cpp results/reference_choice.cpp
          results/reference_search.cpp results/result_watch.cpp results/serial_check.cpp
  USES analysis compile cpu estimate ptx CUDA::cudart_static ${DWARF_LIBRARY} ${XXHASH_LIBRARY})

set_source_files_properties(libraries/multiplier.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS "-O3;-fopenmp-simd;-ffp-contract=off;-fno-math-errno;-U_GLIBCXX_ASSERTIONS")
foreach(header cublas_v2.h warpwalk_cublas_types.h)
  configure_file(libraries/include/${header} "${WARPWALK_DATA}/runtime/include/${header}" COPYONLY)
endforeach()

add_subdirectory(stand_in)
