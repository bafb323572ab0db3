warpwalk_library(compile
  SOURCES compile.cpp nvcc.cpp nvrtc.cpp standard_headers.cpp toolkit.cpp
  USES source trace CUDA::nvrtc reproc++ ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
