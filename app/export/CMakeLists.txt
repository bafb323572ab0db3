warpwalk_library(export
  SOURCES gif.cpp indexed_image.cpp png.cpp
  USES base ${GIF_LIBRARY} ${PNG_LIBRARY})
