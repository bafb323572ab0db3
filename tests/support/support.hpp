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
const std::filesystem::path& scratchFolder();

engine::Engine& sharedEngine();
/// A protocol::MakeBackend that starts no worker process, and has no GPU.
std::unique_ptr<protocol::Backend> makeLocalBackend();
/// On the CPU, unless the request names the GPU.
Recording run(Request request);
Recording runSource(std::string_view source, Request request = {});
/// The message of the Error that the request ends with.
std::string errorOf(const Request& request);

/// A buffer's final values; NaN for a cell that was never written.
std::vector<double> valuesOf(const Recording& recording, std::string_view buffer);
std::vector<double> inputOf(const Recording& recording, std::string_view buffer);
/// Of the findings other than advice, or of the advice alone. The compiler's warnings are left out.
std::vector<std::string> kindsOf(const Recording& recording, bool advice = false);
inline std::vector<std::string> adviceOf(const Recording& recording) { return kindsOf(recording, true); }

class OnEachDevice : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  static DeviceKind device() { return GetParam() == "Gpu" ? DeviceKind::Gpu : DeviceKind::Cpu; }
  /// As --device takes it.
  static std::string deviceOption() { return std::string(nameOf(device())); }
};

#define RUN_ON_EACH_DEVICE(Suite) \
  INSTANTIATE_TEST_SUITE_P(On, Suite, ::testing::Values("Cpu", "Gpu"), [](const auto& each) { return each.param; })

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};

Finished runProgram(const std::vector<std::string>& command, const std::string& input = "");
Finished runWarpwalk(std::vector<std::string> arguments);

}  // namespace warpwalk::test
