warpwalk_library(setup BROWSER_PACE cold
  SOURCES buffer_contents.cpp build.cpp instances.cpp setup.cpp
          constant_values.cpp
  USES analysis compile cpu protocol ptx ${XXHASH_LIBRARY})
