warpwalk_library(arrayfile
  SOURCES array_file.cpp npy.cpp orientation.cpp pixels.cpp
  NATIVE_SOURCES jpeg.cpp png.cpp
  USES trace
  NATIVE_USES ${JPEG_LIBRARY} ${PNG_LIBRARY})
