// Checks the race check on random kernels, against an oracle that reads their description and not their events. The
// oracle keeps the set of accesses that happen before each access, and compares every pair.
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
constexpr uint32_t kMostStatements = 14;

enum class Action : uint8_t { Read, Write, WriteSeven, Atomic, Barrier, SyncWarp, Fence, BlockFence, Signal };

/// One statement of a random kernel, which some threads carry out.
struct Statement {
  Action action = Action::Read;
  uint32_t first = 0;  ///< The first of those threads, numbered through the whole grid.
  uint32_t count = 1;  ///< How many consecutive threads carry it out.
  uint32_t other = 0;  ///< The thread that waits for the signal, or that joins a __syncwarp of two.
  bool shared = false;
  uint32_t byte = 0;
  uint32_t bytes = 4;
  bool variant = false;  ///< A __syncwarp names all lanes, or a signal is volatile and not atomic.
};

std::vector<Statement> randomStatements(std::mt19937& random) {
  const auto below = [&](size_t end) { return static_cast<uint32_t>(random() % end); };

  // Only a few threads act, so that they meet often. Each block has several in one warp, and one in another.
  const std::array<uint32_t, 7> actors{0, 1, 2, 32, kThreads, kThreads + 1, kThreads + 32};
  std::vector<Statement> statements;
  uint32_t latest = actors[below(actors.size())];
  const bool shared = below(3) == 0;
  for (const uint32_t length = 3 + below(kMostStatements - 4); statements.size() < length;) {
    // The current thread makes an access.
    const bool narrow = below(5) == 0;
    Statement access{
        .action = static_cast<Action>(below(4)), .first = latest, .count = below(6) == 0 ? 3U : 1U, .shared = shared};
    access.bytes = narrow && access.action != Action::Atomic ? 1 : 4;
    access.byte = below(2) * 4 + (access.bytes == 1 ? below(2) : 0);
    statements.push_back(access);

    // Usually some synchronisation follows, though not always enough to order the next thread's access.
    const uint32_t next = actors[below(actors.size())];
    const bool sameWarp =
        next / kThreads == latest / kThreads && next % kThreads < kWarpSize && latest % kThreads < kWarpSize;
    const uint32_t way = below(8);
    if (way < 2) {
      statements.push_back({Action::Barrier});
    } else if (way < 5 && sameWarp) {
      statements.push_back({.action = Action::SyncWarp, .first = latest, .other = next, .variant = below(2) == 0});
    } else if (way < 7 && next != latest) {
      const uint32_t fence = below(8);
      if (fence > 0) statements.push_back({fence == 1 ? Action::BlockFence : Action::Fence, latest});
      if (below(5) == 0) statements.push_back({Action::Barrier});
      const uint32_t sender = statements.back().action == Action::Barrier ? latest / kThreads * kThreads + 3 : latest;
      statements.push_back(
          {.action = Action::Signal, .first = sender, .other = next, .variant = fence > 1 && below(2) == 0});
    }
    latest = next;
  }
  return statements;
}

std::string sourceOf(const Statement& statement, size_t index) {
  const std::string who = fmt::format("if (t >= {} && t < {})", statement.first, statement.first + statement.count);
  const std::string cell = fmt::format("(({}*){})[{}]", statement.bytes == 1 ? "char" : "int",
                                       statement.shared ? "near" : "far", statement.byte / statement.bytes);
  switch (statement.action) {
    case Action::Read: return fmt::format("{} seen += {};", who, cell);
    case Action::Write: return fmt::format("{} {} = 0x01010101 * (t + 10);", who, cell);
    case Action::WriteSeven: return fmt::format("{} {} = {};", who, cell, statement.bytes == 1 ? "7" : "0x07070707");
    case Action::Atomic: return fmt::format("{} atomicAdd(&{}, 1);", who, cell);
    case Action::Barrier: return "__syncthreads();";
    case Action::SyncWarp:
      return statement.variant
                 ? fmt::format("if (blockIdx.x == {} && threadIdx.x < 32) __syncwarp();", statement.first / kThreads)
                 : fmt::format("if (t == {} || t == {}) __syncwarp({});", statement.first, statement.other,
                               laneBit(statement.first % kThreads) | laneBit(statement.other % kThreads));
    case Action::Fence: return who + " __threadfence();";
    case Action::BlockFence: return who + " __threadfence_block();";
    case Action::Signal: break;
  }
  return statement.variant
             ? fmt::format(
                   "{0} ((volatile int*)flags)[{1}] = 1;\n  if (t == {2}) while (!((volatile int*)flags)[{1}]) {{}}",
                   who, index, statement.other)
             : fmt::format("{0} atomicExch(flags + {1}, 1);\n  if (t == {2}) while (!atomicAdd(flags + {1}, 0)) {{}}",
                           who, index, statement.other);
}

std::string kernelOf(const std::vector<Statement>& statements) {
  std::string source = fmt::format(
      "__global__ void k(int* far, int* flags, int* sums) {{\n"
      "  __shared__ int near[{}];\n"
      "  int t = blockIdx.x * blockDim.x + threadIdx.x, seen = 0;\n",
      kCells);
  for (size_t i = 0; i < statements.size(); ++i) source += "  " + sourceOf(statements[i], i) + "\n";
  return source + "  sums[t] = seen;\n}\n";
}

class Oracle {
 public:
  explicit Oracle(const std::vector<Statement>& statements) {
    for (const Statement& statement : statements) follow(statement);
  }

  /// How many elements have a race.
  [[nodiscard]] size_t racingElements() const {
    std::set<uint32_t> elements;
    for (size_t later = 0; later < accesses_.size(); ++later) {
      for (size_t earlier = 0; earlier < later; ++earlier) {
        if (!accesses_[later].past[earlier] && conflict(accesses_[earlier], accesses_[later])) {
          elements.insert(accesses_[later].statement.byte / 4);
        }
      }
    }
    return elements.size();
  }

 private:
  /// A set of accesses, by their index in `accesses_`.
  using Past = std::bitset<64>;

  struct Access {
    Statement statement;
    uint32_t thread;
    Past past;  ///< The accesses that happen before this one.
  };

  struct Thread {
    Past past;
    Past fenced;
    Past fencedForBlock;
  };

  static bool conflict(const Access& a, const Access& b) {
    const bool overlap = a.statement.byte < b.statement.byte + b.statement.bytes &&
                         b.statement.byte < a.statement.byte + a.statement.bytes;
    const bool sameMemory = !a.statement.shared || a.thread / kThreads == b.thread / kThreads;
    return overlap && sameMemory && (a.statement.action != b.statement.action || a.statement.action == Action::Write);
  }

  /// Lets the threads for which `isMember` holds synchronise with each other.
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

  void follow(const Statement& statement) {
    Thread& actor = threads_[statement.first];
    switch (statement.action) {
      case Action::Barrier:
        for (uint32_t block = 0; block < kBlocks; ++block) join([&](uint32_t t) { return t / kThreads == block; });
        break;
      case Action::SyncWarp:
        join([&](uint32_t t) {
          return statement.variant ? t / kThreads == statement.first / kThreads && t % kThreads < kWarpSize
                                   : t == statement.first || t == statement.other;
        });
        break;
      case Action::Fence: actor.fenced = actor.past; break;
      case Action::BlockFence: actor.fencedForBlock = actor.past; break;
      case Action::Signal:
        threads_[statement.other].past |=
            actor.fenced | (statement.first / kThreads == statement.other / kThreads ? actor.fencedForBlock : Past{});
        break;
      default:
        for (uint32_t t = statement.first; t < statement.first + statement.count; ++t) {
          accesses_.push_back({statement, t, threads_[t].past});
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
    const std::vector<Statement> statements = randomStatements(random);
    const size_t expected = Oracle(statements).racingElements();
    racy += expected > 0 ? 1 : 0;

    for (const std::string& schedule :
         device() == DeviceKind::Gpu ? std::vector<std::string>{""}
                                     : std::vector<std::string>{"forward", "reverse", fmt::format("random:{}", seed)}) {
      const Recording recording =
          runSource(kernelOf(statements), {.device = device(),
                                           .grid = fmt::to_string(kBlocks),
                                           .block = fmt::to_string(kThreads),
                                           .settings = {{"far", "zeros"}, {"flags", "zeros"}},
                                           .shapes = {{"far", fmt::to_string(kCells)},
                                                      {"flags", fmt::to_string(2 * kMostStatements)},
                                                      {"sums", fmt::to_string(kBlocks * kThreads)}},
                                           .schedule = Schedule::parse(schedule)});

      size_t found = 0;
      for (const Finding& finding : recording.findings) found += finding.kind == FindingKind::Race ? finding.count : 0;
      SCOPED_TRACE(fmt::format("seed {}, order {}\n{}", seed, schedule, kernelOf(statements)));
      ASSERT_EQ(recording.launches[0].end, RunEnd::Finished);
      ASSERT_EQ(found, expected);
    }
  }

  // The comparison means something only if kernels with and without races are both common.
  EXPECT_GT(racy, kKernels / 4);
  EXPECT_LT(racy, kKernels * 3 / 4);
}

RUN_ON_EACH_DEVICE(RaceOracle);

}  // namespace
}  // namespace warpwalk::test
