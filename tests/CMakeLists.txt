include(GoogleTest)
set(WARPWALK_TEST_SECONDS 300 CACHE STRING "How long one test may take")

# The work is done in the libraries, and optimising the tests themselves would only slow the build.
add_compile_options(-O0)

add_library(test_support STATIC support/comparison.cpp support/pixels.cpp support/processes.cpp support/scenes.cpp
                                support/support.cpp support/svg.cpp)
target_include_directories(test_support PUBLIC .)
find_program(XMLLINT xmllint REQUIRED)
target_compile_definitions(test_support PRIVATE WARPWALK_XMLLINT="${XMLLINT}")
target_link_libraries(test_support PUBLIC engine experiments gpu replay GTest::gmock GTest::gtest nlohmann_json::nlohmann_json "${PNG_LIBRARY}")

add_library(headers_of_tests OBJECT "${PROJECT_BINARY_DIR}/empty.cpp")
set_target_properties(headers_of_tests PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(headers_of_tests PRIVATE fmt::fmt GTest::gmock)
target_precompile_headers(headers_of_tests PRIVATE ../cmake/common_headers.hpp <gmock/gmock.h> <nlohmann/json.hpp>)

# warpwalk_tests(NAME files...) builds NAME_tests from one folder.
function(warpwalk_tests name)
  list(TRANSFORM ARGN PREPEND "${name}/")
  add_executable(${name}_tests ${ARGN})
  target_link_libraries(${name}_tests PRIVATE test_support GTest::gtest_main)
  target_precompile_headers(${name}_tests REUSE_FROM headers_of_tests)
  add_dependencies(${name}_tests warpwalk)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT ${WARPWALK_TEST_SECONDS})
endfunction()

warpwalk_tests(analysis background_sink_test.cpp card_limits_test.cpp cooperation_test.cpp cost_test.cpp
                        dropped_values_test.cpp findings_test.cpp indirect_calls_test.cpp long_loops_test.cpp
                        not_a_number_test.cpp race_cell_groups_test.cpp race_idioms_test.cpp race_oracle_test.cpp
                        rounding_test.cpp shared_aliases_test.cpp shortcuts_test.cpp values_test.cpp write_patterns_test.cpp
                        waiting_test.cpp
                        wrong_pattern_test.cpp)
warpwalk_tests(cli command_line_test.cpp export_test.cpp growth_test.cpp limits_test.cpp verdict_test.cpp)
warpwalk_tests(compile cache_test.cpp compiler_test.cpp snippet_test.cpp)
warpwalk_tests(cpu hardware_recordings_test.cpp interpreter_test.cpp)
warpwalk_tests(desktop real_window_test.cpp)
warpwalk_tests(engine backend_test.cpp inference_test.cpp agreeing_guesses_test.cpp)
warpwalk_tests(forms every_kernel_test.cpp headers_test.cpp set_aside_test.cpp solve_test.cpp window_test.cpp)
warpwalk_tests(experiments estimate_test.cpp exercises_test.cpp mutants_test.cpp optimised_results_test.cpp sweep_test.cpp)
warpwalk_tests(gpu driver_test.cpp gpu_test.cpp)
warpwalk_tests(hosting address_test.cpp compiling_test.cpp)
target_link_libraries(hosting_tests PRIVATE web_server)
warpwalk_tests(images array_files_test.cpp image_kernels_test.cpp image_window_test.cpp)
warpwalk_tests(lesson core_lessons_test.cpp handout_test.cpp later_lessons_test.cpp launch_file_test.cpp lesson_files_test.cpp
                      lessons_test.cpp tables_test.cpp variants_test.cpp)
warpwalk_tests(project layers_test.cpp setup_test.cpp)
warpwalk_tests(replay occupancy_test.cpp replay_test.cpp value_tree_test.cpp
                      sentences_test.cpp)
warpwalk_tests(runtime building_test.cpp byte_set_test.cpp host_code_test.cpp learners_test.cpp libraries_test.cpp
                       mistakes_test.cpp running_test.cpp stream_oracle_test.cpp streams_test.cpp
                       references_test.cpp)
warpwalk_tests(tensor tensor_cores_test.cpp)
warpwalk_tests(trace defined_bytes_test.cpp range_log_test.cpp recording_file_test.cpp)
warpwalk_tests(ui arguments_test.cpp autosave_test.cpp configurations_test.cpp course_test.cpp editor_test.cpp exercise_test.cpp
                  inspecting_test.cpp interface_test.cpp interruptions_test.cpp lessons_test.cpp mistakes_test.cpp presenting_test.cpp program_test.cpp
                  session_test.cpp severities_test.cpp svg_surface_test.cpp timeline_chart_test.cpp timeline_view_test.cpp views_test.cpp
                  fragments_view_test.cpp
                  panes_test.cpp preview_test.cpp
                  lecturing_test.cpp
                  time_views_test.cpp
                  wrong_view_test.cpp)
warpwalk_tests(closeup close_up_test.cpp folding_test.cpp patterns_test.cpp)
warpwalk_tests(small constants_test.cpp stand_in_test.cpp window_test.cpp)
warpwalk_tests(monkey gestures.cpp monkey_test.cpp)
warpwalk_tests(fuzz ptx_test.cpp recording_test.cpp rounds.cpp)

add_library(driven_window STATIC ui/driven_window.cpp)
target_link_libraries(driven_window PUBLIC test_support desktop)
target_link_libraries(fuzz_tests PRIVATE driven_window)

find_library(X11_LIBRARY X11 REQUIRED)
find_program(XDOTOOL xdotool REQUIRED)
add_library(real_window STATIC desktop/desktop.cpp desktop/real_window.cpp)
# Xlib's macros have names such as None and Bool, which must not reach the other source.
set_target_properties(real_window PROPERTIES UNITY_BUILD OFF)
target_link_libraries(real_window PUBLIC test_support "${X11_LIBRARY}")
target_compile_definitions(real_window PRIVATE WARPWALK_XDOTOOL="${XDOTOOL}")
add_dependencies(real_window warpwalk-gui)

target_link_libraries(ui_tests PRIVATE driven_window)
add_dependencies(ui_tests warpwalk-gui)
target_link_libraries(images_tests PRIVATE driven_window)
add_dependencies(images_tests warpwalk-gui)
target_link_libraries(forms_tests PRIVATE driven_window)
target_link_libraries(closeup_tests PRIVATE driven_window)
target_link_libraries(small_tests PRIVATE driven_window)
add_dependencies(small_tests warpwalk-gui)
target_link_libraries(desktop_tests PRIVATE real_window)
target_link_libraries(monkey_tests PRIVATE real_window)
add_dependencies(cli_tests warpwalk-gui)
add_dependencies(experiments_tests warpwalk-gui)
add_dependencies(runtime_tests warpwalk-gui)
target_link_libraries(cli_tests PRIVATE "${GIF_LIBRARY}")

add_library(forms STATIC conformance/forms.cpp conformance/matrix_forms.cpp conformance/cooperation_forms.cpp)
target_include_directories(forms PUBLIC .)
target_link_libraries(forms PUBLIC ptx)
add_executable(record_conformance conformance/record.cpp)
target_link_libraries(record_conformance PRIVATE forms gpu)
add_executable(record_matrix_conformance conformance/record_matrices.cpp)
target_link_libraries(record_matrix_conformance PRIVATE forms gpu)
add_executable(record_cooperation_conformance conformance/record_cooperation.cpp)
target_link_libraries(record_cooperation_conformance PRIVATE forms gpu)
warpwalk_tests(conformance conformance_test.cpp matrix_test.cpp cooperation_test.cpp)
target_link_libraries(conformance_tests PRIVATE forms)

add_subdirectory(python)
add_subdirectory(web)
