#pragma once

#include <functional>
#include <random>
#include <string>
#include <vector>

namespace warpwalk::test {

/// The random choices of one round, which its seed repeats.
class Dice {
 public:
  explicit Dice(uint32_t seed) : random_(seed) {}

  size_t below(size_t end) { return random_() % end; }
  template <class Items>
  auto& oneOf(Items& items) {
    return items[below(items.size())];
  }
  /// Returns a neighbour of the number, a small one, or one at the edge of a type.
  uint64_t insteadOf(uint64_t number);

 private:
  std::mt19937 random_;
};

/// Returns the `.warp` files of the checkout's tests.
std::vector<std::string> storedRecordings();

/// Plays a round for each seed, in a process of its own. A round may end with an Error. Any other exception, a crash, a
/// sanitizer's report or a hang fails the test. WARPWALK_FIRST_SEED and WARPWALK_SEEDS replace the usual seeds.
void playRounds(uint32_t usualSeeds, const std::function<void(Dice&)>& round);

}  // namespace warpwalk::test
