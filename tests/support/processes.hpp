#pragma once

#include <sys/types.h>

#include <functional>
#include <vector>

namespace warpwalk::test {

/// A program that forks, prints "spinning" and then never ends, and never calls the runtime again.
inline constexpr const char* kSpinningProgram = R"(#include <cstdio>
#include <unistd.h>
int main() {
  fork();
  puts("spinning");
  fflush(stdout);
  for (;;) usleep(1000);
}
)";

/// The running descendants of a process: its children first, and then theirs.
std::vector<pid_t> descendantsOf(pid_t process);
/// Whether a process exists and has not ended. A zombie has ended.
bool isRunning(pid_t process);
/// Polls a condition for up to half a minute, and returns whether it came to hold.
bool eventually(const std::function<bool()>& holds);

}  // namespace warpwalk::test
