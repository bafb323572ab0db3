#pragma once

#include <random>
#include <string>
#include <vector>

namespace warpwalk::test {

/// Makes up what a restless person might do to a window, as arguments for xdotool.
class Gestures {
 public:
  using Command = std::vector<std::string>;

  explicit Gestures(uint64_t seed) : random_(seed) {}

  /// Aims all later gestures at this window, which must still have the size that it opened with.
  void aimAt(unsigned long window);
  Command next();

  int between(int lowest, int highest) { return lowest + static_cast<int>(random_() % (highest - lowest + 1)); }
  std::string oneOf(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

 private:
  Command pointAt(double across, double down);
  /// Moves the pointer at random, mostly to where the controls are.
  Command point();
  Command click();
  Command drag();
  /// Drags from about where a pane has its edge.
  Command dragEdge();
  Command turnWheel();
  Command pressKeys();
  Command edit();
  Command answerDialog();
  Command resize();
  std::string pause();

  std::mt19937_64 random_;
  std::string window_;
  int width_ = 0;
  int height_ = 0;
};

}  // namespace warpwalk::test
