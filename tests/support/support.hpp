#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <memory>

#include "base/files.hpp"
#include "engine/engine.hpp"
#include "protocol/backend.hpp"

namespace warpwalk::test {

using protocol::Request;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

/// A path below the checkout's root.
std::filesystem::path inCheckout(std::string_view path);

/// Writes a file into this process's scratch folder, and returns its path.
std::string scratchFile(const std::string& name, std::string_view contents);
/// The folder for the files that this process makes.
const std::filesystem::path& scratchFolder();

/// The engine that all tests in this process share. It has the toolkit's compiler, and a GPU if there is one.
engine::Engine& sharedEngine();
/// A protocol::MakeBackend that starts no worker process, and has no GPU.
std::unique_ptr<protocol::Backend> makeLocalBackend();

/// Runs a request in this process, on the CPU unless the request names the GPU.
Recording run(Request request);
/// Runs source text, in place of the request's target.
Recording runSource(std::string_view source, Request request = {});
/// The message of the Error that the request ends with.
std::string errorOf(const Request& request);

/// A buffer's final values, with NaN for a cell that was never written.
std::vector<double> valuesOf(const Recording& recording, std::string_view buffer);
/// A buffer's values before the first launch.
std::vector<double> inputOf(const Recording& recording, std::string_view buffer);
/// The names of the kinds of the findings. Advice and the compiler's warnings are left out.
std::vector<std::string> kindsOf(const Recording& recording);
/// The names of the kinds of the findings that are advice. The compiler's warnings are left out.
std::vector<std::string> adviceOf(const Recording& recording);

/// A fixture whose tests run once on the CPU and once on a GPU, if there is one. Instantiate it with
/// RUN_ON_EACH_DEVICE.
class OnEachDevice : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  static DeviceKind device() { return GetParam() == "Gpu" ? DeviceKind::Gpu : DeviceKind::Cpu; }
  /// The device's name, as --device takes it.
  static std::string deviceOption() { return std::string(nameOf(device())); }
};

#define RUN_ON_EACH_DEVICE(Suite) \
  INSTANTIATE_TEST_SUITE_P(On, Suite, ::testing::Values("Cpu", "Gpu"), [](const auto& each) { return each.param; })

/// The exit status and the output of a process that has ended.
struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs a command to its end, with `input` as its standard input.
Finished runProgram(const std::vector<std::string>& command, const std::string& input = "");
/// Runs the `warpwalk` that was built beside this test program.
Finished runWarpwalk(std::vector<std::string> arguments);

}  // namespace warpwalk::test
