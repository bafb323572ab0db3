#include "support/support.hpp"

#include <cmath>
#include <reproc++/drain.hpp>
#include <reproc++/run.hpp>

#include "base/error.hpp"
#include "compile/toolkit_compiler.hpp"
#include "engine/local_backend.hpp"
#include "gpu/gpu_device.hpp"

namespace warpwalk::test {
namespace {

/// Keeps the tests away from the user's own cache and saved place. The cache lasts as long as the build folder.
class PrivateFolders final : public ::testing::Environment {
  void SetUp() override {
    setenv("XDG_CACHE_HOME", (programFolder().parent_path() / "test-cache").c_str(), 1);
    setenv("XDG_CONFIG_HOME", (scratchFolder() / "config").c_str(), 1);
    unsetenv("WARPWALK_LESSONS");
    setenv("XDG_STATE_HOME", (scratchFolder() / "state").c_str(), 1);
  }
};

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): the way that GoogleTest registers an environment
const auto* const kPrivateFolders = ::testing::AddGlobalTestEnvironment(new PrivateFolders);

std::vector<double> cellsOf(const Recording& recording, const MemoryImage& memory, std::string_view name) {
  const auto buffer = std::ranges::find(recording.madeBuffers()->buffers, name, &Array::name);
  if (buffer == recording.madeBuffers()->buffers.end()) fail("the recording has no buffer {}", name);
  std::vector<double> values;
  for (uint64_t cell = 0; cell < buffer->cellCount(); ++cell) {
    const auto value = memory[buffer - recording.madeBuffers()->buffers.begin()].cell(*buffer, cell);
    values.push_back(value ? value->number() : NAN);
  }
  return values;
}

std::vector<std::string> kindsWhere(const Recording& recording, bool (*isWanted)(const Finding&)) {
  std::vector<std::string> kinds;
  for (const Finding& finding : recording.findings) {
    if (isWanted(finding) && finding.kind != FindingKind::CompilerWarning) kinds.emplace_back(nameOf(finding.kind));
  }
  return kinds;
}

}  // namespace

std::filesystem::path inCheckout(std::string_view path) { return programFolder().parent_path().parent_path() / path; }

const std::filesystem::path& scratchFolder() {
  static const ScratchFolder folder;
  return folder.path();
}

std::string scratchFile(const std::string& name, std::string_view contents) {
  const std::filesystem::path path = scratchFolder() / name;
  create_directories(path.parent_path());
  writeFile(path, contents);
  return path.string();
}

engine::Engine& sharedEngine() {
  static compile::ToolkitCompiler compiler;
  static engine::Devices devices([] { return gpu::openGpu(); });
  static engine::Engine engine(compiler, devices);
  return engine;
}

std::unique_ptr<protocol::Backend> makeLocalBackend() {
  static compile::ToolkitCompiler compiler;
  const auto noGpu = []() -> std::unique_ptr<warpwalk::Gpu> { fail("this test has none"); };
  return std::make_unique<engine::LocalBackend>(compiler, noGpu);
}

Recording run(Request request) {
  if (!request.device) request.device = DeviceKind::Cpu;
  return sharedEngine().run(request, engine::Engine::Keep::Events);
}

Recording runSource(std::string_view source, Request request) {
  request.target = scratchFile("kernel.cu", source);
  return run(std::move(request));
}

std::string errorOf(const Request& request) {
  try {
    run(request);
  } catch (const Error& error) {
    return error.what();
  }
  return "(it ran)";
}

std::vector<double> valuesOf(const Recording& recording, std::string_view buffer) {
  return cellsOf(recording, recording.madeBuffers()->memory.back(), buffer);
}

std::vector<double> inputOf(const Recording& recording, std::string_view buffer) {
  return cellsOf(recording, recording.madeBuffers()->memory[0], buffer);
}

std::vector<std::string> kindsOf(const Recording& recording) {
  return kindsWhere(recording, [](const Finding& finding) { return !finding.isAdvice(); });
}

std::vector<std::string> adviceOf(const Recording& recording) {
  return kindsWhere(recording, [](const Finding& finding) { return finding.isAdvice(); });
}

void OnEachDevice::SetUp() {
  if (device() == DeviceKind::Gpu && sharedEngine().devices().gpu() == nullptr) {
    GTEST_SKIP() << "needs a GPU, and " << sharedEngine().devices().whyNoGpu();
  }
}

Finished runProgram(const std::vector<std::string>& command, const std::string& input) {
  Finished finished;
  reproc::options options;
  options.redirect.err.type = reproc::redirect::pipe;
  options.input = {reinterpret_cast<const uint8_t*>(input.data()), input.size()};
  const auto [status, error] =
      reproc::run(command, options, reproc::sink::string(finished.out), reproc::sink::string(finished.err));
  if (error) fail("cannot run {}: {}", command[0], error.message());
  finished.status = status;
  return finished;
}

Finished runWarpwalk(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), (programFolder() / "warpwalk").string());
  return runProgram(arguments);
}

}  // namespace warpwalk::test
