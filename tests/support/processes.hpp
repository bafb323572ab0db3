#pragma once

#include <sys/types.h>

#include <functional>
#include <vector>

namespace warpwalk::test {

/// A program that prints "spinning" and then never ends, and never calls the runtime again.
inline constexpr const char* kSpinningProgram = R"(#include <cstdio>
#include <unistd.h>
int main() {
  fork();
  puts("spinning");
  fflush(stdout);
  for (;;) usleep(1000);
}
)";

/// Its children first, and then theirs.
std::vector<pid_t> descendantsOf(pid_t process);
/// False too for one that has ended, and only waits to be reaped.
bool isRunning(pid_t process);
/// Asks again and again for half a minute.
bool eventually(const std::function<bool()>& holds);

}  // namespace warpwalk::test
