cmake_minimum_required(VERSION 3.28)
project(warpwalk VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

include(third_party/dependencies.cmake)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -Werror)
add_compile_definitions(_GLIBCXX_ASSERTIONS)

# warpwalk_library(NAME SOURCES files... USES libraries...) defines the library of one folder of app/.
function(warpwalk_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_library(${name} STATIC ${arg_SOURCES})
  target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}/app")
  target_link_libraries(${name} PUBLIC ${arg_USES})
  # Reading the standard headers is much of each file's time. The interpreter has flags of its own, and cannot share them.
  if(name STREQUAL "trace")
    target_precompile_headers(trace PRIVATE <algorithm> <filesystem> <functional> <map> <memory> <optional> <set> <span>
                                            <string> <vector> <fmt/ranges.h>)
  elseif(NOT name STREQUAL "cpu" AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${name} REUSE_FROM trace)
  endif()
endfunction()

# The programs find their data at ../share/warpwalk, wherever they are started from.
set(WARPWALK_DATA "${PROJECT_BINARY_DIR}/share/warpwalk")
file(MAKE_DIRECTORY "${WARPWALK_DATA}")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/assets" "${WARPWALK_DATA}/assets" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/kernels" "${WARPWALK_DATA}/kernels" SYMBOLIC)
file(CREATE_LINK "${WARPWALK_FONTS}" "${WARPWALK_DATA}/fonts" SYMBOLIC)

foreach(folder trace source ptx compile cpu gpu analysis replay lesson engine cli ui)
  add_subdirectory(app/${folder})
endforeach()

enable_testing()
add_subdirectory(tests)
