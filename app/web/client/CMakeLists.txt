# What the browser does in place of the native libraries. The tests' programs link it too.
warpwalk_library(web_codecs PACE cold
  SOURCES codecs.cpp picture_codecs.cpp
  USES base ${XXHASH_LIBRARY})

add_executable(viewer_module browser_engine.cpp canvas_surface.cpp display_list.cpp exports.cpp input_queue.cpp page_backend.cpp
                             page_history.cpp picture_export.cpp reading.cpp task.cpp viewer.cpp)
target_compile_options(viewer_module PRIVATE ${optimisation_usual})
target_precompile_headers(viewer_module REUSE_FROM headers_usual)
target_link_libraries(viewer_module PRIVATE engine ui_panels web_compiling web_codecs)
set_target_properties(viewer_module PROPERTIES SUFFIX .mjs)
# Without DYNAMIC_EXECUTION, the page needs no right to evaluate text as code.
target_link_options(viewer_module PRIVATE -lembind --no-entry -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=web,worker
                    -sDYNAMIC_EXECUTION=0 -sEXPORTED_RUNTIME_METHODS=FS -sFORCE_FILESYSTEM)

set(script "${PROJECT_SOURCE_DIR}/app/web/script")
file(GLOB script_files CONFIGURE_DEPENDS "${script}/*")
add_custom_command(
  OUTPUT "${PROJECT_BINARY_DIR}/viewer/viewer.js"
  COMMAND "${PROJECT_SOURCE_DIR}/scripts/pack-viewer" "$<TARGET_FILE:viewer_module>" "${PROJECT_BINARY_DIR}/viewer"
  DEPENDS viewer_module ${script_files} "${PROJECT_SOURCE_DIR}/scripts/pack-viewer" "${PROJECT_SOURCE_DIR}/package-lock.json"
  VERBATIM)
add_custom_target(viewer ALL DEPENDS "${PROJECT_BINARY_DIR}/viewer/viewer.js")
