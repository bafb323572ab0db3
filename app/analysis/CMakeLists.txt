warpwalk_library(analysis
  SOURCES background_sink.cpp collective_tracker.cpp cost.cpp cost_tallies.cpp effects.cpp event_keeper.cpp first_block.cpp interim_reporter.cpp launch_analysis.cpp
          pointer_flow.cpp print_output.cpp results.cpp rounding.cpp traffic.cpp witness_log.cpp witnesses.cpp
          write_pattern.cpp written_buffers.cpp checks/bad_accesses.cpp checks/bounds_hints.cpp checks/coverage.cpp
          checks/deadlocks.cpp checks/divergence.cpp checks/dropped_values.cpp checks/indirect_calls.cpp
          checks/initialisation.cpp checks/launch_limits.cpp checks/matrix_pointers.cpp checks/not_a_number.cpp
          checks/progress.cpp checks/register_demand.cpp checks/shared_aliases.cpp checks/spare_threads.cpp
          checks/stack_plan.cpp checks/thread_groups.cpp flow/block_flow.cpp flow/block_graph.cpp flow/nan_origins.cpp
          flow/reductions.cpp races/async_copies.cpp races/barrier_hints.cpp races/code_flow.cpp races/conflicts.cpp
          races/cooperation_hints.cpp races/happens_before.cpp races/locks.cpp races/marking.cpp races/peeks.cpp
          races/race_hints.cpp races/races.cpp races/shadow.cpp races/signal_hints.cpp races/split_barriers.cpp
          races/thread_dependence.cpp races/vector_clock.cpp values/block_taints.cpp values/loop_locals.cpp
          values/origins.cpp values/signedness.cpp values/taint_accesses.cpp values/taint_arithmetic.cpp
          values/taint_code.cpp values/taint_matrices.cpp values/taint_memory.cpp values/value_findings.cpp
          values/value_risks.cpp values/value_tracker.cpp
          ahead/audience.cpp ahead/block_screen.cpp ahead/block_worker.cpp ahead/crew.cpp ahead/digest_writer.cpp
          ahead/log_digester.cpp ahead/log_worker.cpp ahead/logged_path.cpp ahead/pace.cpp ahead/run_ahead.cpp ahead/wave_runner.cpp
          expected/differences.cpp expected/layout_sampler.cpp expected/wrong_pattern.cpp expected/wrong_result.cpp
  USES replay trace Threads::Threads)
