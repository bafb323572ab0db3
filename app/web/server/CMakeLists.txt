warpwalk_library(web_server PACE cold
  SOURCES class_server.cpp compile_service.cpp confined_compiler.cpp course.cpp file_routes.cpp handout.cpp http.cpp
          job_relay.cpp personal_server.cpp rate_limit.cpp ready_ptx.cpp sandbox.cpp site.cpp
  USES engine web_compiling)
# A whole class may connect in the same second.
set_source_files_properties(http.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_DEFINITIONS CPPHTTPLIB_LISTEN_BACKLOG=1024)
