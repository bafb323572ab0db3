include(GoogleTest)

add_library(test_support STATIC support/support.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC engine replay GTest::gmock GTest::gtest nlohmann_json::nlohmann_json)

# warpwalk_tests(NAME files...) builds NAME_tests from one folder.
function(warpwalk_tests name)
  list(TRANSFORM ARGN PREPEND "${name}/")
  add_executable(${name}_tests ${ARGN})
  target_link_libraries(${name}_tests PRIVATE test_support GTest::gtest_main)
  add_dependencies(${name}_tests warpwalk)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 180)
endfunction()

warpwalk_tests(devices comparison.cpp gpu_test.cpp hardware_recordings_test.cpp)
