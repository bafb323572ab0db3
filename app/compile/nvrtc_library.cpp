#include "compile/nvrtc_library.hpp"

#include <dlfcn.h>
#include <nvrtc.h>

#include <memory>

#include "base/error.hpp"
#include "compile/toolkit.hpp"

namespace warpwalk::compile {
namespace {

void* loadFromToolkit(const std::string& file) {
  void* library = dlopen((toolkit().libraryFolder / file).c_str(), RTLD_NOW);
  if (library == nullptr) fail("NVRTC cannot be loaded: {}. {}", dlerror(), howToInstallToolkit());
  return library;
}

void* nvrtcFunctionNamed(const char* name) {
  static void* const library = [] {
    // NVRTC asks for this part by its bare name, which the loader finds only if it has it already.
    loadFromToolkit("libnvrtc-builtins.so." + toolkit().version());
    return loadFromToolkit(fmt::format("libnvrtc.so.{}", toolkit().major));
  }();
  return dlsym(library, name);
}

#define WARPWALK_NVRTC(name) reinterpret_cast<decltype(&(name))>(nvrtcFunctionNamed(#name))

/// Gets a string from NVRTC, which has one function for its size and another for its bytes. The size counts a final
/// null.
std::string fetch(nvrtcProgram program, nvrtcResult (*getSize)(nvrtcProgram, size_t*),
                  nvrtcResult (*get)(nvrtcProgram, char*)) {
  size_t size = 1;
  getSize(program, &size);
  std::string text(size, '\0');
  get(program, text.data());
  text.pop_back();
  return text;
}

}  // namespace

CompileResult compileByNvrtc(const NvrtcJob& job) {
  std::vector<const char*> headerNames;
  std::vector<const char*> headers;
  for (const auto& [name, text] : job.headers) {
    headerNames.push_back(name.c_str());
    headers.push_back(text.c_str());
  }

  nvrtcProgram program = nullptr;
  const nvrtcResult created =
      WARPWALK_NVRTC(nvrtcCreateProgram)(&program, job.text.c_str(), job.name.c_str(), static_cast<int>(headers.size()),
                                         headers.data(), headerNames.data());
  if (created != NVRTC_SUCCESS) fail("NVRTC could not start: {}", WARPWALK_NVRTC(nvrtcGetErrorString)(created));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                            WARPWALK_NVRTC(nvrtcDestroyProgram));
  for (const std::string& instance : job.instances) WARPWALK_NVRTC(nvrtcAddNameExpression)(program, instance.c_str());

  std::vector<const char*> arguments;
  for (const std::string& flag : job.flags) arguments.push_back(flag.c_str());
  const bool compiled = WARPWALK_NVRTC(nvrtcCompileProgram)(program, static_cast<int>(arguments.size()),
                                                            arguments.data()) == NVRTC_SUCCESS;
  return {compiled ? fetch(program, WARPWALK_NVRTC(nvrtcGetPTXSize), WARPWALK_NVRTC(nvrtcGetPTX)) : "",
          fetch(program, WARPWALK_NVRTC(nvrtcGetProgramLogSize), WARPWALK_NVRTC(nvrtcGetProgramLog))};
}

#undef WARPWALK_NVRTC

}  // namespace warpwalk::compile
