cmake_minimum_required(VERSION 3.28)
project(warpwalk VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The linker's list of its inputs does not escape spaces, and in such a path every build would link again.
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
# Reading the standard headers is most of a file's time, for g++ and clang-tidy alike, so several files share one reading.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -Werror)
include(cmake/library.cmake)

# The viewer for browsers is built from the same folders, but has no compiler, GPU, terminal or window of its own.
set(portable_folders base trace arrayfile source ptx compile cpu replay analysis estimate lesson protocol setup inference
                     experiments engine ui web)
if(EMSCRIPTEN)
  include(cmake/browser.cmake)
  return()
endif()

include(third_party/dependencies.cmake)
add_compile_options(-Wno-subobject-linkage)
# glibc 2.28 keeps its threads in a library of their own, and all files need the same flags to share precompiled headers.
add_compile_options(-pthread)
add_link_options(-pthread)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
warpwalk_precompile_headers()

# The programs find their data at ../share/warpwalk, wherever they are started from.
set(WARPWALK_DATA "${PROJECT_BINARY_DIR}/share/warpwalk")
file(MAKE_DIRECTORY "${WARPWALK_DATA}")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/assets" "${WARPWALK_DATA}/assets" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/kernels" "${WARPWALK_DATA}/kernels" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/shaders" "${WARPWALK_DATA}/shaders" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/build-web/viewer" "${WARPWALK_DATA}/viewer" SYMBOLIC)
file(CREATE_LINK "${WARPWALK_FONTS}" "${WARPWALK_DATA}/fonts" SYMBOLIC)

foreach(folder ${portable_folders} gpu runtime export notebook cli desktop)
  add_subdirectory(app/${folder})
endforeach()

include(packaging/install.cmake)

add_subdirectory(bench)

enable_testing()
add_subdirectory(tests)
