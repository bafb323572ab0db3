#include "compile/toolkit.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <nvrtc.h>

namespace warpwalk::compile {

const Toolkit& toolkit() {
  static const Toolkit found = [] {
    int major = 0;
    int minor = 0;
    nvrtcVersion(&major, &minor);
    // The message lies in the library's own data, whereas a function's address may be a stub in this program.
    Dl_info library{};
    dladdr(nvrtcGetErrorString(NVRTC_SUCCESS), &library);
    // Both NVIDIA's installer and conda-forge put the library in ROOT/targets/x86_64-linux/lib.
    const auto target = std::filesystem::canonical(library.dli_fname).parent_path().parent_path();
    return Toolkit{fmt::format("{}.{}", major, minor), target / "include", target.parent_path().parent_path() / "bin"};
  }();
  return found;
}

}  // namespace warpwalk::compile
