warpwalk_library(desktop SOURCES input_order.cpp USES ${IMGUI_LIBRARY})

add_executable(warpwalk-gui exporter.cpp graphics_host.cpp main.cpp render.cpp)
target_link_libraries(warpwalk-gui PRIVATE ui export glfw glad::glad ${CMAKE_DL_LIBS})
# The system's OpenGL driver must find the system's libraries, so ours may not be on the path that it inherits.
target_link_options(warpwalk-gui PRIVATE LINKER:--enable-new-dtags)
