warpwalk_library(compile
  SOURCES assembler.cpp cache.cpp complaints.cpp executable.cpp nvcc.cpp nvrtc.cpp remedies.cpp
          standard_headers.cpp toolkit.cpp toolkit_compiler.cpp unit.cpp
  USES source trace CUDA::nvrtc reproc++ ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS} Threads::Threads)
add_dependencies(compile stand_in)
