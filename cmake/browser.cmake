# The part of the build that makes the viewer for browsers, with Emscripten.

# These libraries work as headers alone, so the native toolchain's copies serve. Its folder is searched last, so that
# Emscripten's own headers come first.
set(toolchain "${PROJECT_SOURCE_DIR}/.toolchain/env")
add_compile_options("SHELL:-idirafter '${toolchain}/include'" "SHELL:-idirafter '${toolchain}/targets/x86_64-linux/include'")
add_compile_definitions(FMT_HEADER_ONLY FMT_USE_LOCALE=0 TOML_HEADER_ONLY=1)
foreach(library fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus Threads::Threads)
  add_library(${library} INTERFACE IMPORTED)
endforeach()

# libc++ has std::stop_token as an experiment. Results must be those of x86-64, which fuses no multiplication with a sum.
set(features -fwasm-exceptions -msimd128 -msse2 -mbulk-memory -mnontrapping-fptoint -fexperimental-library)
add_compile_options(${features} -ffp-contract=off)
# size_t has 32 bits here. Whatever is converted to it counts things in memory, which has the same limit.
add_compile_options(-Wno-shorten-64-to-32)
# Not every operation on a warp's lanes has a vector instruction.
add_compile_options(-Wno-pass-failed)
# conda-forge's wasm-opt is too old for the options of a higher level.
add_link_options(${features} -O1 -g0 -sASSERTIONS=0 -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=2GB -sSTACK_SIZE=8MB
                 -sINITIAL_MEMORY=48MB)
warpwalk_precompile_headers()

file(CONFIGURE OUTPUT xxhash.c CONTENT "#include <xxhash.h>\n")
add_library(xxhash STATIC "${PROJECT_BINARY_DIR}/xxhash.c")
target_compile_options(xxhash PRIVATE -Os -w -DXXH_STATIC_LINKING_ONLY -DXXH_IMPLEMENTATION -DXXH_VECTOR=0)
set(XXHASH_LIBRARY xxhash)

foreach(folder ${portable_folders})
  add_subdirectory(app/${folder})
endforeach()
add_subdirectory(tests/web)
