# This part needs no display and no OpenGL, so tests and benchmarks can drive the interface with it.
warpwalk_library(desktop PACE cold
  SOURCES exporter.cpp imgui_input.cpp imgui_surface.cpp
          page_export.cpp playlist_export.cpp stills.cpp
  USES export ui_panels web ${IMGUI_LIBRARY})

add_executable(warpwalk-gui graphics_host.cpp main.cpp raster_renderer.cpp render.cpp)
target_compile_options(warpwalk-gui PRIVATE ${optimisation_cold})
target_link_libraries(warpwalk-gui PRIVATE desktop glfw glad::glad ${CMAKE_DL_LIBS})
# The system's OpenGL driver must find the system's libraries, so ours may not be on the path that it inherits.
target_link_options(warpwalk-gui PRIVATE LINKER:--enable-new-dtags)
