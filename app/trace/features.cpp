#include "trace/features.hpp"

#include <fmt/format.h>

#include <array>
#include <ranges>

namespace warpwalk {

std::string_view missingFeatureOf(std::string_view name) {
  // Each with the beginnings of its names. The first that fits counts.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 18> kFeatures{{
      {"cuBLAS", "cublas"},
      {"cuFFT", "cufft"},
      {"cuRAND's host functions", "curand"},
      {"cuSPARSE", "cusparse"},
      {"cuSOLVER", "cusolver"},
      {"cuDNN", "cudnn"},
      {"NCCL", "nccl"},
      {"NPP", "npp"},
      {"NVML", "nvml"},
      {"compiling at run time", "nvrtc"},
      {"the driver API", "cuInit cuCtx cuDevice cuMem cuModule cuLaunch"},
      {"sharing memory with graphics", "cudaGraphics cudaGL cudaEGL"},
      {"graphs", "cudaGraph cudaStreamBeginCapture cudaStreamEndCapture"},
      {"textures and surfaces",
       "cudaCreateTexture cudaCreateSurface cudaCreateChannel cudaMallocArray cudaMalloc3DArray cudaMallocMipmapped "
       "tex. tld4. txq. suld. sust. suq."},
      {"tensor cores", "wmma. mma. wgmma. ldmatrix. stmatrix."},
      {"grid-wide synchronisation", "cudaLaunchCooperative grid_group::sync"},
      {"launches from a kernel", "cudaLaunchDevice __cudaCDP"},
      {"sharing memory between processes", "cudaIpc"},
  }};
  for (const auto& [feature, beginnings] : kFeatures) {
    for (const auto beginning : std::views::split(beginnings, ' ')) {
      if (name.starts_with(std::string_view(beginning.begin(), beginning.end()))) return feature;
    }
  }
  return {};
}

std::string unsupportedText(std::string_view kind, std::string_view name) {
  const std::string_view feature = missingFeatureOf(name);
  return feature.empty() ? fmt::format("{} {}", kind, name) : fmt::format("{} ({})", feature, name);
}

}  // namespace warpwalk
