warpwalk_library(replay
  SOURCES memory_history.cpp narration.cpp replay.cpp thread_trace.cpp timeline.cpp value_graph.cpp
  USES cpu trace)
