# What the window knows and does, without ImGui.
warpwalk_library(ui_state
  SOURCES array_layout.cpp camera.cpp cell_looks.cpp clicker.cpp code_rows.cpp comparison.cpp document.cpp drafts.cpp
          explorer.cpp
          file_watcher.cpp forerunner.cpp guide.cpp highlight.cpp launch_controls.cpp launch_saving.cpp live_run.cpp
          marking.cpp palette.cpp playback.cpp playlist.cpp progress.cpp runner.cpp safekeeping.cpp saved_state.cpp scene_boxes.cpp
          scene_layout.cpp session.cpp settings.cpp text_buffer.cpp theme.cpp tile_frames.cpp tree_layout.cpp
          walk.cpp
  USES experiments replay source Threads::Threads)

warpwalk_library(ui
  SOURCES access_painter.cpp arguments_panel.cpp array_painter.cpp arrow_painter.cpp block_painter.cpp camera_input.cpp
          canvas.cpp cell_facts.cpp compare_view.cpp cost_gutter.cpp dialogs.cpp editor_keys.cpp error_panel.cpp
          executed_view.cpp fields.cpp file_chooser.cpp file_menu.cpp finding_painter.cpp finding_strip.cpp
          findings_panel.cpp input_order.cpp inspector.cpp launch_facts.cpp lesson_menu.cpp lesson_panel.cpp main_window.cpp
          marks_view.cpp memory_view.cpp menus.cpp occupancy_view.cpp orders_view.cpp playlist_bar.cpp presentation.cpp
          program_console.cpp program_view.cpp questions.cpp scene_view.cpp shortcuts_sheet.cpp source_panel.cpp stage.cpp
          sweep_plots.cpp sweep_view.cpp thread_facts.cpp top_bar.cpp transport_bar.cpp tree_painter.cpp tree_view.cpp
          warps_view.cpp window_keys.cpp
  USES ui_state ${IMGUI_LIBRARY})

add_executable(warpwalk-gui exporter.cpp graphics_host.cpp main.cpp render.cpp)
target_link_libraries(warpwalk-gui PRIVATE ui export glfw glad::glad ${CMAKE_DL_LIBS})
# The system's OpenGL driver must find the system's libraries, so ours may not be on the path that it inherits.
target_link_options(warpwalk-gui PRIVATE LINKER:--enable-new-dtags)
