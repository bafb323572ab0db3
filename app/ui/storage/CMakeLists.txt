warpwalk_library(ui_storage PACE cold
  SOURCES autosave.cpp document.cpp drafts.cpp file_watcher.cpp progress.cpp saved_state.cpp settings.cpp
  USES protocol ui_editor)
