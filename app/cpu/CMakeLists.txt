warpwalk_library(cpu PACE hot
  SOURCES atomics.cpp barriers.cpp block_sampler.cpp code.cpp collectives.cpp loops/counter_comparison.cpp
          cpu_device.cpp decode/decode_bits.cpp decode/decode_compare.cpp decode/decode_convert.cpp
          decode/decode_float.cpp decode/decode_integer.cpp decode/decode_video.cpp loops/loop_forecast.cpp
          loops/loop_judge.cpp loops/loop_slice.cpp matrix_arithmetic.cpp matrix_operation.cpp thread_runner.cpp
          warp_accesses.cpp warp_follower.cpp warp_runner.cpp warp_state.cpp warp_synchronisation.cpp lone_block.cpp
          used_registers.cpp ahead/committer.cpp ahead/private_memory.cpp ahead/tape_accesses.cpp ahead/tape_builder.cpp
          ahead/tape_player.cpp ahead/tape_recorder.cpp
  USES trace
  # Nothing is fused, so that results do not depend on which instructions the host has.
  OWN_OPTIONS $<$<NOT:$<BOOL:${EMSCRIPTEN}>>:-O3> -ffp-contract=off -fno-math-errno -fno-trapping-math -U_GLIBCXX_ASSERTIONS)
