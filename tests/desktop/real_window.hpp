#pragma once

#include <reproc++/reproc.hpp>

#include "desktop/desktop.hpp"
#include "support/support.hpp"

namespace warpwalk::test {

/// The whole program in a real window, on an X server of its own.
class RealWindow : public ::testing::Test {
 protected:
  void SetUp() override;

  /// The process is killed when the result is destroyed. It starts in `folder` and writes its errors to `log`, if
  /// given.
  reproc::process startWarpwalk(std::vector<std::string> arguments = {}, const char* folder = nullptr,
                                const char* log = nullptr);
  std::string xdotool(std::vector<std::string> arguments);
  DesktopWindow desktopWindow();
  ::testing::AssertionResult titleBecomes(const std::string& wanted);

 private:
  reproc::process server_;
  std::string display_;
};

}  // namespace warpwalk::test
