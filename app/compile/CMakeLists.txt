warpwalk_library(compile PACE cold
  SOURCES unit.cpp
  NATIVE_SOURCES assembler.cpp cache.cpp compiler_messages.cpp executable.cpp missing_headers.cpp newer_cards.cpp nvcc.cpp
                 nvrtc.cpp nvrtc_library.cpp standard_headers.cpp toolkit.cpp toolkit_compiler.cpp toolkit_search.cpp
                 workarounds.cpp
  USES source trace
  NATIVE_USES CUDA::toolkit reproc++ ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
if(NOT EMSCRIPTEN)
  add_dependencies(compile stand_in)
endif()
