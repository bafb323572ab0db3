# What the window needs to ask for a run. It links neither a compiler nor a device.
warpwalk_library(protocol
  SOURCES messages.cpp request.cpp sweep.cpp window_job.cpp worker_client.cpp
  USES lesson source reproc++)
