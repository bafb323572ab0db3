warpwalk_library(arrayfile
  SOURCES array_file.cpp jpeg.cpp npy.cpp orientation.cpp pixels.cpp png.cpp
  USES trace ${JPEG_LIBRARY} ${PNG_LIBRARY})
