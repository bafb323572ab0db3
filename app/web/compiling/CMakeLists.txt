warpwalk_library(web_compiling PACE cold
  SOURCES compile_job.cpp job_compiler.cpp
  USES compile web)
