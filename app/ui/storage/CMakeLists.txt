warpwalk_library(ui_storage
  SOURCES document.cpp drafts.cpp file_watcher.cpp playlist.cpp progress.cpp safekeeping.cpp saved_state.cpp
          settings.cpp
  USES protocol ui_editor)
