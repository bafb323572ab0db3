warpwalk_library(replay
  SOURCES access_picture.cpp activity.cpp addressing.cpp captions.cpp sentences/cooperation_words.cpp evidence.cpp
          fragments.cpp index_ranges.cpp lane_states.cpp memory_history.cpp multiprocessor.cpp narration.cpp
          occupancy.cpp replay.cpp replay_code.cpp thread_trace.cpp timeline.cpp value_graph.cpp flow/value_tree.cpp
          flow/data_branches.cpp flow/launch_flow.cpp flow/thread_flow.cpp pictures/image_shape.cpp
          pictures/saved_buffer.cpp pictures/sparse_matrix.cpp phases.cpp sentences/access_clauses.cpp
          sentences/arithmetic_words.cpp sentences/cast.cpp sentences/code_facts.cpp sentences/control_clauses.cpp
          sentences/places.cpp sentences/skip_sentence.cpp sentences/step_study.cpp wrong/contrast.cpp
          wrong/neighbours.cpp wrong/value_story.cpp
  USES arrayfile cpu trace
  NATIVE_USES CUDA::toolkit)

add_subdirectory(closeup)
