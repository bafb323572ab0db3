warpwalk_library(estimate
  SOURCES access_costs.cpp block_meter.cpp card_speeds.cpp contention.cpp estimator.cpp footprint.cpp instruction_costs.cpp
          l1_cache.cpp machine_code.cpp memory_traffic.cpp optimised_kernel.cpp optimised_results.cpp register_facts.cpp sample.cpp timeline_times.cpp
          warp_clock.cpp
  USES analysis ptx)
