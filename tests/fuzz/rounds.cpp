#include "fuzz/rounds.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

constexpr int kRefused = 3;
constexpr unsigned kMostSeconds = 30;

uint32_t numberIn(const char* variable, uint32_t otherwise) {
  const char* text = std::getenv(variable);
  return text != nullptr ? static_cast<uint32_t>(std::stoul(text)) : otherwise;
}

[[noreturn]] void playAndExit(uint32_t seed, const std::function<void(Dice&)>& round) {
  alarm(kMostSeconds);
  try {
    Dice dice(seed);
    round(dice);
  } catch (const Error&) {
    _exit(kRefused);
  } catch (const std::exception& error) {
    fmt::print(stderr, "not an Error: {}\n", error.what());
    _exit(1);
  }
  _exit(0);
}

}  // namespace

uint64_t Dice::insteadOf(uint64_t number) {
  const uint64_t edge = uint64_t{1} << std::array{7, 8, 10, 16, 24, 31, 32, 40, 63}[below(9)];
  const std::array<uint64_t, 12> choices{0,          1,        number + 1,   number - 1,
                                         number * 2, below(8), below(64),    below(1000),
                                         edge,       edge - 1, ~uint64_t{0}, number ^ uint64_t{1} << below(64)};
  return oneOf(choices);
}

std::vector<std::string> storedRecordings() {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(inCheckout("tests"))) {
    if (entry.path().extension() == ".warp") paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

void playRounds(uint32_t usualSeeds, const std::function<void(Dice&)>& round) {
  const uint32_t first = numberIn("WARPWALK_FIRST_SEED", 0);
  const uint32_t seeds = numberIn("WARPWALK_SEEDS", usualSeeds);
  uint32_t refused = 0;
  for (uint32_t seed = first; seed < first + seeds; ++seed) {
    std::fflush(stdout);
    const pid_t child = fork();
    if (child == 0) playAndExit(seed, round);
    int status = 0;
    waitpid(child, &status, 0);
    const bool wasRefused = WIFEXITED(status) && WEXITSTATUS(status) == kRefused;
    refused += wasRefused ? 1 : 0;
    EXPECT_TRUE(status == 0 || wasRefused) << "seed " << seed << " ends with the status " << status;
  }
  fmt::print("{} of {} were refused with a message.\n", refused, seeds);
  // Damage that is always or never noticed would leave half of the code untried.
  EXPECT_TRUE(seeds < usualSeeds || (refused > 0 && refused < seeds));
}

}  // namespace warpwalk::test
