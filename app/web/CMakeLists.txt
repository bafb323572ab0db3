warpwalk_library(web PACE cold
  SOURCES address.cpp bundle.cpp page_request.cpp
  NATIVE_SOURCES page_files.cpp recorded_playlist.cpp
  USES protocol ${XXHASH_LIBRARY})

add_subdirectory(compiling)
if(EMSCRIPTEN)
  add_subdirectory(client)
else()
  add_subdirectory(server)
endif()
