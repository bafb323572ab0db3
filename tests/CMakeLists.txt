include(GoogleTest)
set(WARPWALK_TEST_SECONDS 180 CACHE STRING "How long one test may take")

# The work is done in the libraries, and optimising the tests themselves would only slow the build.
add_compile_options(-O0)

add_library(test_support STATIC support/pixels.cpp support/processes.cpp support/scenes.cpp support/support.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC engine experiments replay GTest::gmock GTest::gtest nlohmann_json::nlohmann_json "${PNG_LIBRARY}")

# warpwalk_tests(NAME files...) builds NAME_tests from one folder.
function(warpwalk_tests name)
  list(TRANSFORM ARGN PREPEND "${name}/")
  add_executable(${name}_tests ${ARGN})
  target_link_libraries(${name}_tests PRIVATE test_support GTest::gtest_main)
  add_dependencies(${name}_tests warpwalk)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT ${WARPWALK_TEST_SECONDS})
endfunction()

warpwalk_tests(devices comparison.cpp gpu_test.cpp hardware_recordings_test.cpp core_lessons_test.cpp cooperation_test.cpp
                       cost_test.cpp exercises_test.cpp mutants_test.cpp occupancy_test.cpp race_oracle_test.cpp race_stripes_test.cpp
                       value_tree_test.cpp)
warpwalk_tests(core background_sink_test.cpp findings_test.cpp inference_test.cpp interpreter_test.cpp launch_file_test.cpp lesson_files_test.cpp
                    lessons_test.cpp recording_file_test.cpp replay_test.cpp rounding_test.cpp snippet_test.cpp tables_test.cpp)
warpwalk_tests(programs building_test.cpp cache_test.cpp compiler_test.cpp mistakes_test.cpp running_test.cpp)
warpwalk_tests(commands command_line_test.cpp driver_test.cpp export_test.cpp growth_test.cpp limits_test.cpp
                        setup_test.cpp sweep_test.cpp verdict_test.cpp)
warpwalk_tests(window arguments_test.cpp configurations_test.cpp editor_test.cpp exercise_test.cpp
                      inspecting_test.cpp interface_test.cpp interruptions_test.cpp lessons_test.cpp mistakes_test.cpp
                      presenting_test.cpp program_test.cpp real_window_test.cpp safekeeping_test.cpp views_test.cpp)
warpwalk_tests(monkey gestures.cpp monkey_test.cpp)
warpwalk_tests(fuzz ptx_test.cpp recording_test.cpp rounds.cpp)

add_library(driven_window STATIC window/driven_window.cpp)
target_link_libraries(driven_window PUBLIC test_support ui)
target_link_libraries(fuzz_tests PRIVATE driven_window)

find_library(X11_LIBRARY X11 REQUIRED)
find_program(XDOTOOL xdotool REQUIRED)
add_library(real_window STATIC window/desktop.cpp window/real_window.cpp)
# Xlib's macros have names such as None and Bool, which must not reach the other source.
set_target_properties(real_window PROPERTIES UNITY_BUILD OFF)
target_link_libraries(real_window PUBLIC test_support "${X11_LIBRARY}")
target_compile_definitions(real_window PRIVATE WARPWALK_XDOTOOL="${XDOTOOL}")
add_dependencies(real_window warpwalk-gui)

target_link_libraries(window_tests PRIVATE driven_window real_window)
target_link_libraries(monkey_tests PRIVATE real_window)
target_link_libraries(commands_tests PRIVATE "${GIF_LIBRARY}")
add_dependencies(commands_tests warpwalk-gui)
add_dependencies(programs_tests warpwalk-gui)

add_library(forms STATIC conformance/forms.cpp)
target_include_directories(forms PUBLIC .)
target_link_libraries(forms PUBLIC ptx)
add_executable(record_conformance conformance/record.cpp)
target_link_libraries(record_conformance PRIVATE forms gpu)
warpwalk_tests(conformance conformance_test.cpp)
target_link_libraries(conformance_tests PRIVATE forms)
