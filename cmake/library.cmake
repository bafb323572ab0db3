# Most of the time to build is spent on optimising, so each library gets only as much of it as it needs. The pace is `hot`
# for what runs for each instruction of a kernel, `cold` for what runs once for a click or a run, and else `usual`.
if(EMSCRIPTEN)
  # A browser must download the code too.
  set(optimisation_hot -O2)
  set(optimisation_usual -Os)
  set(optimisation_cold -Oz)
else()
  set(optimisation_cold -O1)
endif()

# Reads the headers that nearly every file has, once for each pace.
function(warpwalk_precompile_headers)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/empty.cpp" CONTENT "")
  foreach(pace hot usual cold)
    add_library(headers_${pace} OBJECT EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/empty.cpp")
    set_target_properties(headers_${pace} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
    target_compile_options(headers_${pace} PRIVATE ${optimisation_${pace}})
    target_link_libraries(headers_${pace} PRIVATE fmt::fmt)
    target_precompile_headers(headers_${pace} PRIVATE "${PROJECT_SOURCE_DIR}/cmake/common_headers.hpp")
  endforeach()
endfunction()

# warpwalk_library(NAME [PACE pace] SOURCES files... USES libraries...) defines the library of one folder of app/. A browser
# gets none of NATIVE_SOURCES and NATIVE_USES, and may get a BROWSER_PACE that makes less code. OWN_OPTIONS are compile options,
# with which it cannot share precompiled headers.
function(warpwalk_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PACE;BROWSER_PACE" "SOURCES;USES;NATIVE_SOURCES;NATIVE_USES;OWN_OPTIONS")
  if(NOT arg_PACE)
    set(arg_PACE usual)
  endif()
  if(EMSCRIPTEN AND arg_BROWSER_PACE)
    set(arg_PACE ${arg_BROWSER_PACE})
  endif()
  if(NOT EMSCRIPTEN)
    list(APPEND arg_SOURCES ${arg_NATIVE_SOURCES})
    list(APPEND arg_USES ${arg_NATIVE_USES})
  endif()

  add_library(${name} STATIC ${arg_SOURCES})
  target_include_directories(${name} PUBLIC "${PROJECT_SOURCE_DIR}/app")
  target_link_libraries(${name} PUBLIC ${arg_USES})
  target_compile_options(${name} PRIVATE ${optimisation_${arg_PACE}} ${arg_OWN_OPTIONS})
  if(NOT arg_OWN_OPTIONS)
    target_precompile_headers(${name} REUSE_FROM headers_${arg_PACE})
  endif()
endfunction()
