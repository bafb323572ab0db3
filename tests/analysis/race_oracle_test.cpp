// Random kernels, against an oracle that reads their description and not their events. It keeps the whole past of every
// access, and compares every pair.
#include <fmt/format.h>

#include <bitset>
#include <random>
#include <set>

#include "support/support.hpp"

namespace warpwalk::test {
namespace {

constexpr uint32_t kBlocks = 2;
constexpr uint32_t kThreads = 36;
constexpr uint32_t kCells = 4;
constexpr uint32_t kMostActs = 14;

enum class Verb : uint8_t { Read, Write, WriteSeven, Atomic, Barrier, SyncWarp, Fence, BlockFence, Signal };

/// One statement, which some threads carry out.
struct Act {
  Verb verb = Verb::Read;
  uint32_t first = 0;  ///< Threads are numbered through the grid.
  uint32_t count = 1;
  uint32_t other = 0;  ///< Waits for the signal, or is the lane that joins a __syncwarp of two.
  bool shared = false;
  uint32_t byte = 0;
  uint32_t bytes = 4;
  bool variant = false;  ///< A __syncwarp of all lanes, or a signal that is volatile and not atomic.
};

std::vector<Act> randomActs(std::mt19937& random) {
  const auto below = [&](size_t end) { return static_cast<uint32_t>(random() % end); };
  // Few threads act, so that they meet often: two of a warp, and one of another warp, in each block.
  const std::array<uint32_t, 7> cast{0, 1, 2, 32, kThreads, kThreads + 1, kThreads + 32};
  std::vector<Act> acts;
  uint32_t latest = cast[below(cast.size())];
  const bool shared = below(3) == 0;
  for (const uint32_t length = 3 + below(kMostActs - 4); acts.size() < length;) {
    const bool narrow = below(5) == 0;
    Act access{
        .verb = static_cast<Verb>(below(4)), .first = latest, .count = below(6) == 0 ? 3U : 1U, .shared = shared};
    access.bytes = narrow && access.verb != Verb::Atomic ? 1 : 4;
    access.byte = below(2) * 4 + (access.bytes == 1 ? below(2) : 0);
    acts.push_back(access);
    // Mostly, something leads on to the next thread, if not always enough.
    const uint32_t next = cast[below(cast.size())];
    const bool sameWarp =
        next / kThreads == latest / kThreads && next % kThreads < kWarpSize && latest % kThreads < kWarpSize;
    const uint32_t way = below(8);
    if (way < 2) {
      acts.push_back({Verb::Barrier});
    } else if (way < 5 && sameWarp) {
      acts.push_back({.verb = Verb::SyncWarp, .first = latest, .other = next, .variant = below(2) == 0});
    } else if (way < 7 && next != latest) {
      const uint32_t fence = below(8);
      if (fence > 0) acts.push_back({fence == 1 ? Verb::BlockFence : Verb::Fence, latest});
      if (below(5) == 0) acts.push_back({Verb::Barrier});
      const uint32_t sender = acts.back().verb == Verb::Barrier ? latest / kThreads * kThreads + 3 : latest;
      acts.push_back({.verb = Verb::Signal, .first = sender, .other = next, .variant = fence > 1 && below(2) == 0});
    }
    latest = next;
  }
  return acts;
}

std::string statementOf(const Act& act, size_t index) {
  const std::string who = fmt::format("if (t >= {} && t < {})", act.first, act.first + act.count);
  const std::string cell =
      fmt::format("(({}*){})[{}]", act.bytes == 1 ? "char" : "int", act.shared ? "near" : "far", act.byte / act.bytes);
  switch (act.verb) {
    case Verb::Read: return fmt::format("{} seen += {};", who, cell);
    case Verb::Write: return fmt::format("{} {} = 0x01010101 * (t + 10);", who, cell);
    case Verb::WriteSeven: return fmt::format("{} {} = {};", who, cell, act.bytes == 1 ? "7" : "0x07070707");
    case Verb::Atomic: return fmt::format("{} atomicAdd(&{}, 1);", who, cell);
    case Verb::Barrier: return "__syncthreads();";
    case Verb::SyncWarp:
      return act.variant ? fmt::format("if (blockIdx.x == {} && threadIdx.x < 32) __syncwarp();", act.first / kThreads)
                         : fmt::format("if (t == {} || t == {}) __syncwarp({});", act.first, act.other,
                                       laneBit(act.first % kThreads) | laneBit(act.other % kThreads));
    case Verb::Fence: return who + " __threadfence();";
    case Verb::BlockFence: return who + " __threadfence_block();";
    case Verb::Signal: break;
  }
  return act.variant
             ? fmt::format(
                   "{0} ((volatile int*)flags)[{1}] = 1;\n  if (t == {2}) while (!((volatile int*)flags)[{1}]) {{}}",
                   who, index, act.other)
             : fmt::format("{0} atomicExch(flags + {1}, 1);\n  if (t == {2}) while (!atomicAdd(flags + {1}, 0)) {{}}",
                           who, index, act.other);
}

std::string kernelOf(const std::vector<Act>& acts) {
  std::string source = fmt::format(
      "__global__ void k(int* far, int* flags, int* sums) {{\n  __shared__ int near[{}];\n  int t = blockIdx.x * "
      "blockDim.x + "
      "threadIdx.x, seen = 0;\n",
      kCells);
  for (size_t i = 0; i < acts.size(); ++i) source += "  " + statementOf(acts[i], i) + "\n";
  return source + "  sums[t] = seen;\n}\n";
}

class Oracle {
 public:
  explicit Oracle(const std::vector<Act>& acts) {
    for (const Act& act : acts) follow(act);
  }

  /// How many elements have a race.
  [[nodiscard]] size_t racingElements() const {
    std::set<uint32_t> elements;
    for (size_t later = 0; later < accesses_.size(); ++later) {
      for (size_t earlier = 0; earlier < later; ++earlier) {
        if (!accesses_[later].past[earlier] && conflict(accesses_[earlier], accesses_[later])) {
          elements.insert(accesses_[later].act.byte / 4);
        }
      }
    }
    return elements.size();
  }

 private:
  using Past = std::bitset<64>;

  struct Access {
    Act act;
    uint32_t thread;
    Past past;
  };

  struct Thread {
    Past past;
    Past fenced;
    Past fencedForBlock;
  };

  static bool conflict(const Access& a, const Access& b) {
    const bool overlap = a.act.byte < b.act.byte + b.act.bytes && b.act.byte < a.act.byte + a.act.bytes;
    const bool sameMemory = !a.act.shared || a.thread / kThreads == b.thread / kThreads;
    return overlap && sameMemory && (a.act.verb != b.act.verb || a.act.verb == Verb::Write);
  }

  void join(const std::function<bool(uint32_t)>& isMember) {
    Thread all;
    for (uint32_t t = 0; t < threads_.size(); ++t) {
      if (isMember(t)) {
        all = {all.past | threads_[t].past, all.fenced | threads_[t].fenced,
               all.fencedForBlock | threads_[t].fencedForBlock};
      }
    }
    for (uint32_t t = 0; t < threads_.size(); ++t) {
      if (isMember(t)) threads_[t] = all;
    }
  }

  void follow(const Act& act) {
    Thread& actor = threads_[act.first];
    switch (act.verb) {
      case Verb::Barrier:
        for (uint32_t block = 0; block < kBlocks; ++block) join([&](uint32_t t) { return t / kThreads == block; });
        break;
      case Verb::SyncWarp:
        join([&](uint32_t t) {
          return act.variant ? t / kThreads == act.first / kThreads && t % kThreads < kWarpSize
                             : t == act.first || t == act.other;
        });
        break;
      case Verb::Fence: actor.fenced = actor.past; break;
      case Verb::BlockFence: actor.fencedForBlock = actor.past; break;
      case Verb::Signal:
        threads_[act.other].past |=
            actor.fenced | (act.first / kThreads == act.other / kThreads ? actor.fencedForBlock : Past{});
        break;
      default:
        for (uint32_t t = act.first; t < act.first + act.count; ++t) {
          accesses_.push_back({act, t, threads_[t].past});
          threads_[t].past.set(accesses_.size() - 1);
        }
    }
  }

  std::array<Thread, size_t{kBlocks} * kThreads> threads_;
  std::vector<Access> accesses_;
};

class RaceOracle : public OnEachDevice {};

TEST_P(RaceOracle, AgreesOnRandomKernelsInEveryOrder) {
  constexpr uint32_t kKernels = 150;
  uint32_t racy = 0;
  for (uint32_t seed = 0; seed < kKernels; ++seed) {
    std::mt19937 random(seed);
    const std::vector<Act> acts = randomActs(random);
    const size_t expected = Oracle(acts).racingElements();
    racy += expected > 0 ? 1 : 0;
    for (const std::string& schedule :
         device() == DeviceKind::Gpu ? std::vector<std::string>{""}
                                     : std::vector<std::string>{"forward", "reverse", fmt::format("random:{}", seed)}) {
      const Recording recording = runSource(kernelOf(acts), {.device = device(),
                                                             .grid = fmt::to_string(kBlocks),
                                                             .block = fmt::to_string(kThreads),
                                                             .settings = {{"far", "zeros"}, {"flags", "zeros"}},
                                                             .shapes = {{"far", fmt::to_string(kCells)},
                                                                        {"flags", fmt::to_string(2 * kMostActs)},
                                                                        {"sums", fmt::to_string(kBlocks * kThreads)}},
                                                             .schedule = Schedule::parse(schedule)});
      size_t found = 0;
      for (const Finding& finding : recording.findings) found += finding.kind == FindingKind::Race ? finding.count : 0;
      SCOPED_TRACE(fmt::format("seed {}, order {}\n{}", seed, schedule, kernelOf(acts)));
      ASSERT_EQ(recording.launches[0].end, RunEnd::Finished);
      ASSERT_EQ(found, expected);
    }
  }
  EXPECT_GT(racy, kKernels / 4);
  EXPECT_LT(racy, kKernels * 3 / 4);
}

RUN_ON_EACH_DEVICE(RaceOracle);

}  // namespace
}  // namespace warpwalk::test
