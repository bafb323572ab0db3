# What the window needs to ask for a run. It links neither a compiler nor a device.
warpwalk_library(protocol
  SOURCES messages.cpp outcome.cpp request.cpp sweep.cpp window_job.cpp worker_backend.cpp worker_server.cpp
          make_small.cpp
  USES lesson source reproc++)
