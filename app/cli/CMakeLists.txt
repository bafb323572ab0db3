warpwalk_library(cli PACE cold
  SOURCES cell.cpp cell_text.cpp check_json.cpp check_report.cpp cost_report.cpp course_report.cpp diagnostic.cpp doctor.cpp
          explain_element.cpp explain_thread.cpp json.cpp marks_report.cpp saved_buffers.cpp sweep_report.cpp terminal.cpp
  USES engine experiments gpu notebook replay)

add_executable(warpwalk main.cpp options.cpp)
# CLI11 is slow to compile, so options.cpp is kept apart and is not compiled again whenever a command changes.
set_target_properties(warpwalk PROPERTIES UNITY_BUILD OFF)
target_compile_options(warpwalk PRIVATE ${optimisation_cold})
target_link_libraries(warpwalk PRIVATE cli web_server CLI11::CLI11)
target_compile_definitions(warpwalk PRIVATE WARPWALK_VERSION="${PROJECT_VERSION}")
