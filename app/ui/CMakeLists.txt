warpwalk_library(ui
  SOURCES array_painter.cpp arrow_painter.cpp block_painter.cpp canvas.cpp cell_looks.cpp findings_panel.cpp
          highlight.cpp launch_controls.cpp lesson_panel.cpp main_window.cpp playback.cpp runner.cpp scene_boxes.cpp
          scene_layout.cpp
          scene_view.cpp session.cpp source_panel.cpp theme.cpp thread_panel.cpp top_bar.cpp transport_bar.cpp
  USES engine_client replay ${IMGUI_LIBRARY} Threads::Threads)

add_executable(warpwalk-gui graphics_host.cpp main.cpp)
target_link_libraries(warpwalk-gui PRIVATE ui glfw glad::glad ${PNG_LIBRARY} ${CMAKE_DL_LIBS})
# The system's OpenGL driver must find the system's libraries, so ours may not be on the path that it inherits.
target_link_options(warpwalk-gui PRIVATE LINKER:--enable-new-dtags)
