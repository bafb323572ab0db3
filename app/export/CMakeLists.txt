warpwalk_library(export
  SOURCES gif.cpp indexed_image.cpp page.cpp png.cpp
  USES trace ${GIF_LIBRARY} ${PNG_LIBRARY})
