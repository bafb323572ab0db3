warpwalk_library(cli PACE cold
  SOURCES cell.cpp cell_text.cpp check_json.cpp check_report.cpp cost_report.cpp course_report.cpp diagnostic.cpp doctor.cpp
          estimate_report.cpp explain_element.cpp explain_thread.cpp json.cpp marks_report.cpp saved_buffers.cpp sweep_report.cpp terminal.cpp
  USES engine experiments gpu notebook replay)

# CLI11 is slow to compile, so options.cpp is kept apart and is not compiled again whenever a command changes.
add_library(cli_options OBJECT options.cpp)
set_target_properties(cli_options PROPERTIES UNITY_BUILD OFF)
target_compile_options(cli_options PRIVATE ${optimisation_cold})
target_link_libraries(cli_options PUBLIC cli web_server PRIVATE CLI11::CLI11)
target_compile_definitions(cli_options PRIVATE WARPWALK_VERSION="${PROJECT_VERSION}")

add_executable(warpwalk main.cpp)
set_target_properties(warpwalk PROPERTIES UNITY_BUILD OFF)
target_compile_options(warpwalk PRIVATE ${optimisation_cold})
target_link_libraries(warpwalk PRIVATE cli_options)
