warpwalk_library(replay
  SOURCES access_picture.cpp activity.cpp addressing.cpp captions.cpp choices.cpp evidence.cpp index_ranges.cpp lane_states.cpp
          launch_flow.cpp memory_history.cpp narration.cpp occupancy.cpp replay.cpp replay_code.cpp thread_flow.cpp
          thread_trace.cpp timeline.cpp value_graph.cpp value_tree.cpp
  USES cpu trace CUDA::toolkit)
