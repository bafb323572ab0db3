# The probe is CUDA C++. It is compiled to PTX here, and that text becomes the first part of every instrumented module.
add_custom_command(
  OUTPUT probe_ptx.cpp
  COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -ptx -std=c++20 -arch=compute_75 --keep-device-functions
          --expt-relaxed-constexpr -Werror all-warnings -ccbin "${CMAKE_CXX_COMPILER}" -I..
          probe.cu -o "${CMAKE_CURRENT_BINARY_DIR}/probe.ptx"
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${CMAKE_CURRENT_BINARY_DIR}" -P embed_probe.cmake
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  DEPENDS probe.cu probe.hpp embed_probe.cmake ../trace/address.hpp ../trace/lane_links.hpp ../trace/collective/mbarrier.hpp
  VERBATIM)

warpwalk_library(gpu
  SOURCES drained_log.cpp driver.cpp gpu_device.cpp instrument.cpp matrix_code.cpp plain_run.cpp resident_memory.cpp probe_ptx.cpp
  USES trace CUDA::toolkit ${CMAKE_DL_LIBS})
