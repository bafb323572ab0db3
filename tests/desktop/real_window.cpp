#include "desktop/real_window.hpp"

#include "base/text.hpp"
#include "support/processes.hpp"

namespace warpwalk::test {
namespace {

reproc::options killedAtTheEnd() {
  reproc::options options;
  options.stop = {{reproc::stop::terminate, reproc::milliseconds(2000)}, {reproc::stop::kill, reproc::infinite}};
  options.redirect.err.type = reproc::redirect::parent;
  return options;
}

}  // namespace

void RealWindow::SetUp() {
  const std::vector<std::string> command{"Xvfb",        "-displayfd", "1",   "-screen", "0",
                                         "1440x810x24", "-nolisten",  "tcp", "-noreset"};
  if (server_.start(command, killedAtTheEnd())) GTEST_SKIP() << "needs Xvfb";

  display_ = ":";
  for (uint8_t byte = 0; !server_.read(reproc::stream::out, &byte, 1).second && byte != '\n';) {
    display_ += static_cast<char>(byte);
  }
}

reproc::process RealWindow::startWarpwalk(std::vector<std::string> arguments, const char* folder, const char* log) {
  // What the OpenGL driver leaks in a real window has no name by which it could be suppressed.
  arguments.insert(arguments.begin(), {"env", "LSAN_OPTIONS=detect_leaks=0", "DISPLAY=" + display_,
                                       programFolder() / "warpwalk", "--device", "cpu"});
  reproc::options options = killedAtTheEnd();
  options.working_directory = folder;
  if (log != nullptr) options.redirect.err = {.type = reproc::redirect::path_, .path = log};

  reproc::process warpwalk;
  EXPECT_FALSE(warpwalk.start(arguments, options));
  return warpwalk;
}

std::string RealWindow::xdotool(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"env", "DISPLAY=" + display_, WARPWALK_XDOTOOL});
  return std::string(trim(runProgram(arguments).out));
}

DesktopWindow RealWindow::desktopWindow() {
  return {display_, std::stoul(xdotool({"search", "--onlyvisible", "--class", "warpwalk"}))};
}

::testing::AssertionResult RealWindow::titleBecomes(const std::string& wanted) {
  std::string title;
  const auto matches = [&] {
    title = xdotool({"search", "--onlyvisible", "--class", "warpwalk", "getwindowname"});
    return title.find(wanted) != std::string::npos;
  };
  return eventually(matches) ? ::testing::AssertionSuccess()
                             : ::testing::AssertionFailure() << "the title is '" << title << "'";
}

}  // namespace warpwalk::test
