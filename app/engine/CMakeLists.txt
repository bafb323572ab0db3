# What the window needs to ask for a run. It links neither a compiler nor a device.
warpwalk_library(engine_client
  SOURCES marks.cpp messages.cpp other_orders.cpp request.cpp sweep.cpp window_job.cpp worker_client.cpp
  USES lesson source reproc++)

warpwalk_library(engine
  SOURCES build.cpp engine.cpp guesses.cpp host_launch.cpp infer.cpp instances.cpp kernel_traits.cpp optimised.cpp
          preparation.cpp problem_size.cpp serial.cpp setup.cpp size_fit.cpp sweep_work.cpp trial.cpp user_choices.cpp
          whole_program.cpp worker.cpp
  USES engine_client analysis compile cpu gpu ptx runtime ${XXHASH_LIBRARY})
