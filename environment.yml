name: warpwalk
channels:
  - conda-forge
dependencies:
  # CUDA Toolkit
  - cuda-version=13.0
  - cuda-nvcc
  - cuda-nvrtc-dev
  - cuda-cudart-dev
  - cuda-driver-dev
  # Headers that teaching programs include
  - cuda-nvtx-dev
  - cuda-profiler-api
  - libcurand-dev
  # Build and checks
  - cxx-compiler
  - gxx=15
  - sysroot_linux-64=2.28  # the oldest glibc that the wheel and the bundle run with
  - cmake>=3.28
  - ninja
  - clang-tools=22
  - clang-22  # for the headers that clang-tidy needs, and to precompile more for it
  # Libraries
  - cli11=2
  - cpp-httplib=0.43
  - fast_float=8
  - fmt=12
  - libdwarf-dev=2
  - libjpeg-turbo=3
  - libpng=1.6
  - nlohmann_json=3.12
  - plutovg=1.3
  - reproc-cpp=14
  - simdutf=8
  - tomlplusplus=3
  - xxhash=0.8
  - zstd=1.5
  - bubblewrap  # confines the class server's compiler
  # Window
  - imgui=1.92.3
  - glfw>=3.4,<4
  - glad=0.1
  - libgl-devel
  - libegl
  - mesalib
  - giflib=5.2
  - font-ttf-ubuntu
  - font-ttf-source-code-pro
  # Tests
  - gtest=1.17
  - libxml2  # for xmllint
  - xdotool
  - xorg-libx11
  - xorg-xorgproto
