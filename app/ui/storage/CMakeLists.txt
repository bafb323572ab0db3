warpwalk_library(ui_storage
  SOURCES autosave.cpp document.cpp drafts.cpp file_watcher.cpp playlist.cpp progress.cpp saved_state.cpp settings.cpp
  USES protocol ui_editor)
