# These test the wheel as `./run package` builds it. Browser.notebook does too.
add_test(NAME Wheel.builds COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/build-wheel" "${PROJECT_BINARY_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
set_tests_properties(Wheel.builds PROPERTIES FIXTURES_SETUP wheel COST 900)

foreach(name arrays cells packaging toolkits)
  add_test(NAME "Wheel.${name}" COMMAND "${PROJECT_SOURCE_DIR}/.toolchain/python/bin/python" -B -m pytest -q -p no:cacheprovider
                                        "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
  set_tests_properties("Wheel.${name}" PROPERTIES FIXTURES_REQUIRED wheel TIMEOUT ${WARPWALK_TEST_SECONDS}
    ENVIRONMENT "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR}/site;CUDA_HOME=${PROJECT_SOURCE_DIR}/.toolchain/env")
endforeach()
