add_executable(fingerprints fingerprints.cpp)
target_link_libraries(fingerprints PRIVATE engine web_compiling)

if(EMSCRIPTEN)
  target_sources(fingerprints PRIVATE ../conformance/forms.cpp ../conformance/matrix_forms.cpp ../conformance/cooperation_forms.cpp)
  target_include_directories(fingerprints PRIVATE ..)
  target_link_libraries(fingerprints PRIVATE web_codecs)
  target_link_options(fingerprints PRIVATE -lembind -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=node -sNODERAWFS)
  set_target_properties(fingerprints PROPERTIES SUFFIX .mjs)
  return()
endif()
target_link_libraries(fingerprints PRIVATE forms)

# These run the viewer, which `./run test` builds first. Those that need a static site share one.
function(warpwalk_web_test name)
  add_test(NAME "Browser.${name}" COMMAND "${PROJECT_SOURCE_DIR}/.toolchain/web/bin/node" --test "${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.ts")
  set_tests_properties("Browser.${name}" PROPERTIES TIMEOUT 600 ENVIRONMENT "WARPWALK_BUILD=${PROJECT_BINARY_DIR}" ${ARGN})
endfunction()

warpwalk_web_test(write_site FIXTURES_SETUP site COST 1000)
warpwalk_web_test(same_results FIXTURES_REQUIRED site)
# The long ones start early, so that no core stands idle at the end.
warpwalk_web_test(site FIXTURES_REQUIRED site COST 800)
warpwalk_web_test(notebook FIXTURES_REQUIRED wheel COST 700)
# The server compiles some of what the site does, and finds that in the cache if it comes later.
warpwalk_web_test(class_server DEPENDS Browser.write_site COST 600)
warpwalk_web_test(personal_server)
warpwalk_web_test(single_page)
