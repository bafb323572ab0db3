#pragma once

#include <reproc++/reproc.hpp>

#include "desktop/desktop.hpp"
#include "support/support.hpp"

namespace warpwalk::test {

/// The whole program in a real window, on an X server of its own.
class RealWindow : public ::testing::Test {
 protected:
  void SetUp() override;

  /// It is killed when the result goes. With a `folder` it starts there, and with a `log` its errors go to that file.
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
