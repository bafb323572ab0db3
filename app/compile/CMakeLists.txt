warpwalk_library(compile
  SOURCES compile.cpp nvcc.cpp nvrtc.cpp source_scan.cpp standard_headers.cpp toolkit.cpp
  USES trace CUDA::nvrtc reproc++ ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
