# What the window needs to ask for a run. It links neither a compiler nor a device.
warpwalk_library(protocol PACE cold
  SOURCES advice.cpp answer_job.cpp make_small.cpp message_backend.cpp messages.cpp preview.cpp outcome.cpp playlist.cpp request.cpp sweep.cpp
          window_job.cpp
  NATIVE_SOURCES pipes.cpp worker_backend.cpp worker_server.cpp
  USES lesson source
  NATIVE_USES reproc++)
