warpwalk_library(ui_widgets PACE cold
  SOURCES advance_measurer.cpp camera.cpp camera_input.cpp canvas.cpp fields.cpp file_chooser.cpp glossary.cpp menus.cpp
          raster.cpp still_surface.cpp svg_document.cpp theme.cpp
  USES base
  NATIVE_USES export)

# The window explains terms in the manual's own words.
set(glossary_file "${PROJECT_SOURCE_DIR}/docs/glossary.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${glossary_file}")
file(READ "${glossary_file}" glossary_table)
string(REGEX REPLACE "## warpwalk's terms.*" "" glossary_table "${glossary_table}")
file(CONFIGURE OUTPUT glossary_table.hpp CONTENT "inline constexpr const char* kGlossaryTable = R\"md(@glossary_table@)md\";\n" @ONLY)
target_include_directories(ui_widgets SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
