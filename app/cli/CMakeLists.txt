warpwalk_library(cli
  SOURCES check_report.cpp cost_report.cpp course_report.cpp diagnostic.cpp doctor.cpp explain_element.cpp explain_thread.cpp json.cpp
          sweep_report.cpp terminal.cpp
  USES engine experiments gpu replay)

add_executable(warpwalk main.cpp options.cpp)
# The library for options takes long to read, so it should not be read again whenever a command changes.
set_target_properties(warpwalk PROPERTIES UNITY_BUILD OFF)
target_link_libraries(warpwalk PRIVATE cli CLI11::CLI11)
target_compile_definitions(warpwalk PRIVATE WARPWALK_VERSION="${PROJECT_VERSION}")
