warpwalk_library(cli
  SOURCES check_report.cpp cost_report.cpp course_report.cpp diagnostic.cpp doctor.cpp explain_element.cpp explain_thread.cpp json.cpp
          sweep_report.cpp terminal.cpp
  USES engine replay)

add_executable(warpwalk main.cpp)
target_link_libraries(warpwalk PRIVATE cli CLI11::CLI11)
target_compile_definitions(warpwalk PRIVATE WARPWALK_VERSION="${PROJECT_VERSION}")
