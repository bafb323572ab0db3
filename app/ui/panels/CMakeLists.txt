warpwalk_library(ui_panels PACE cold
  SOURCES arguments_panel.cpp inspector/cell_facts.cpp dialogs.cpp file_menu.cpp findings_panel.cpp
          inspector/inspector.cpp kernel_list.cpp inspector/launch_facts.cpp launch_fields.cpp lesson_menu.cpp
          lesson_panel.cpp main_window.cpp playlist_panel.cpp presentation.cpp questions.cpp shortcuts_sheet.cpp
          source_panel.cpp inspector/thread_facts.cpp top_bar.cpp transport_bar.cpp window_keys.cpp pane_controls.cpp
          pane_layout.cpp window_panes.cpp buffer_files.cpp progress_files.cpp launch_slider.cpp shown_job.cpp
  USES ui_views)
