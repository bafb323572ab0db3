#include <nvrtc.h>

#include <memory>

#include "compile/compilers.hpp"
#include "compile/toolkit.hpp"
#include "trace/error.hpp"

namespace warpwalk::compile {
namespace {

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

Outcome runNvrtc(const Unit& unit, const Options& options) {
  std::vector<const char*> headerNames{"warpwalk_prelude.h"};
  std::vector<const char*> headers{kStandardPrelude};
  for (size_t i = 1; i < unit.files.size(); ++i) {
    headerNames.push_back(unit.files[i].name.c_str());
    headers.push_back(unit.files[i].text.c_str());
  }
  for (const char* name : standardHeaderNames()) {
    headerNames.push_back(name);
    headers.push_back("");
  }

  nvrtcProgram program = nullptr;
  const nvrtcResult created = nvrtcCreateProgram(&program, unit.files[0].text.c_str(), unit.files[0].name.c_str(),
                                                 static_cast<int>(headers.size()), headers.data(), headerNames.data());
  if (created != NVRTC_SUCCESS) fail("NVRTC could not start: {}", nvrtcGetErrorString(created));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);
  for (const std::string& instance : options.instances) nvrtcAddNameExpression(program, instance.c_str());

  std::vector<std::string> flags = commonFlags(unit, options);
  flags.insert(flags.end(),
               {"-default-device", "--device-int128", "--no-source-include", "--pre-include=warpwalk_prelude.h",
                "-I" + toolkit().includeFolder.string(), "-I" + (toolkit().includeFolder / "cccl").string()});
  std::vector<const char*> arguments;
  arguments.reserve(flags.size());
  for (const std::string& flag : flags) arguments.push_back(flag.c_str());

  const bool compiled =
      nvrtcCompileProgram(program, static_cast<int>(arguments.size()), arguments.data()) == NVRTC_SUCCESS;
  return {compiled ? fetch(program, nvrtcGetPTXSize, nvrtcGetPTX) : "",
          fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog)};
}

}  // namespace warpwalk::compile
