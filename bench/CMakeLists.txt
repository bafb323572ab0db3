add_executable(window_bench EXCLUDE_FROM_ALL window_bench.cpp)
target_link_libraries(window_bench PRIVATE desktop)
add_dependencies(window_bench warpwalk)
set_target_properties(window_bench PROPERTIES UNITY_BUILD OFF)

add_executable(guess_bench EXCLUDE_FROM_ALL guess_bench.cpp)
target_link_libraries(guess_bench PRIVATE engine)
set_target_properties(guess_bench PROPERTIES UNITY_BUILD OFF)

add_executable(time_launches EXCLUDE_FROM_ALL estimates/time_launches.cpp)
target_link_libraries(time_launches PRIVATE cli_options)
target_compile_options(time_launches PRIVATE ${optimisation_cold})
set_target_properties(time_launches PROPERTIES UNITY_BUILD OFF)
