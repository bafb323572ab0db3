// Checks the results of the lessons on images, the machine, products, deep learning and patterns against host code, and
// the counts that their tours quote.
#include <cmath>
#include <numeric>
#include <queue>

#include "support/support.hpp"

namespace warpwalk::test {
namespace {

using Numbers = std::vector<double>;
using ::testing::DoubleNear;
using ::testing::Pointwise;
using ::testing::UnorderedElementsAreArray;

class LaterLesson : public OnEachDevice {
 protected:
  /// Runs a variant that must have no mistake.
  static Recording runRight(const std::string& id, const std::string& variant,
                            std::map<std::string, std::string> settings = {}) {
    Recording recording = run({.target = id, .variant = variant, .device = device(), .settings = std::move(settings)});
    EXPECT_FALSE(recording.hasErrors() || recording.hasWarnings()) << id << " " << variant;
    return recording;
  }

  /// Counts the lanes' accesses of one kind to an array.
  static uint64_t accessesTo(const Recording& recording, const std::string& array, SiteKind kind) {
    const LaunchRecord& record = recording.launches[0];
    const MemoryMap map(record.launch, recording.kernels().buffers);
    uint64_t count = 0;
    for (const Event& event : record.log.events) {
      const bool isOfKind = record.launch.program.sites[event.site].kind == kind;
      if (isOfKind && map.arrayAt(*record.log.wordsOf(event))->name == array) count += laneCount(event.lanes);
    }
    return count;
  }
};

Numbers softmaxOf(Numbers row) {
  double sum = 0;
  for (double& each : row) sum += each = std::exp(each);
  for (double& each : row) each /= sum;
  return row;
}

Numbers rowOf(const Numbers& matrix, ptrdiff_t row, ptrdiff_t length) {
  return {matrix.begin() + row * length, matrix.begin() + (row + 1) * length};
}

Numbers matrixProduct(const Numbers& a, const Numbers& b, size_t inner) {
  const size_t columns = b.size() / inner;
  Numbers c(a.size() / inner * columns);
  for (size_t cell = 0; cell < c.size(); ++cell) {
    for (size_t k = 0; k < inner; ++k) c[cell] += a[cell / columns * inner + k] * b[k * columns + cell % columns];
  }
  return c;
}

TEST_P(LaterLesson, GreyscaleWeighsTheChannels) {
  for (const char* variant : {"default", "tiny"}) {
    const Recording recording = runRight("greyscale", variant);
    Numbers grey = matrixProduct(inputOf(recording, "rgb"), {3, 6, 1}, 3);
    for (double& each : grey) each = std::floor(each / 10);
    EXPECT_EQ(valuesOf(recording, "grey"), grey) << variant;
  }
}

TEST_P(LaterLesson, ConvolutionIsTheSameWithAndWithoutTiles) {
  for (const auto& [variant, width] : {std::pair("default", 360), {"tiled", 360}, {"small", 8}, {"small-tiled", 8}}) {
    const Recording recording = runRight("convolution-2d", variant);
    const Numbers in = inputOf(recording, "in");
    const int height = static_cast<int>(in.size()) / width;

    Numbers edges;
    for (int pixel = 0; pixel < width * height; ++pixel) {
      double sum = 9 * in[pixel];
      for (int k = 0; k < 9; ++k) {
        const int x = std::clamp(pixel % width + k % 3 - 1, 0, width - 1);
        sum -= in[std::clamp(pixel / width + k / 3 - 1, 0, height - 1) * width + x];
      }
      edges.push_back(std::min(std::abs(sum), 255.0));
    }
    EXPECT_EQ(valuesOf(recording, "out"), edges) << variant;
  }
}

TEST_P(LaterLesson, ATileOfSixteenLoads324PixelsFor2304) {
  const std::map<std::string, std::string> oneBlock{{"in", "random"}, {"width", "16"}, {"height", "16"}};
  EXPECT_EQ(accessesTo(runRight("convolution-2d", "tiled", oneBlock), "in", SiteKind::Load), 324);
  EXPECT_EQ(accessesTo(runRight("convolution-2d", "default", oneBlock), "in", SiteKind::Load), 2304);

  const Recording noHalo = run({.target = "convolution-2d", .variant = "no-halo", .device = device()});
  EXPECT_EQ(accessesTo(noHalo, "tile", SiteKind::Store), 2 * (36 - 20));
}

TEST_P(LaterLesson, TheMachinesKernelsAreRightAtOddLengths) {
  for (const char* variant : {"default", "few-warps", "loads-first"}) {
    const Recording recording = runRight("latency-hiding", variant, {{"n", "777"}});
    EXPECT_EQ(valuesOf(recording, "out"), matrixProduct(inputOf(recording, "in"), {2}, 1));
  }

  for (const auto& [variant, steps] : {std::pair("default", 1), {"8-steps", 8}, {"512-steps", 512}, {"double", 512}}) {
    const Recording recording = runRight("roofline", variant, {{"n", "77"}});
    Numbers settled = inputOf(recording, "in");
    for (double& each : settled) each = 2 + std::ldexp(each - 2, -steps);
    EXPECT_THAT(valuesOf(recording, "out"), Pointwise(DoubleNear(1e-6), settled));
  }

  for (const char* variant : {"default", "two", "four", "too-many"}) {
    const Recording recording = runRight("coarsening", variant, {{"n", "37"}, {"m", "7"}});
    Numbers distances;
    for (const double place : inputOf(recording, "place")) {
      distances.push_back(INFINITY);
      for (const double shop : inputOf(recording, "shop")) {
        distances.back() = std::min(distances.back(), std::abs(place - shop));
      }
    }
    EXPECT_EQ(valuesOf(recording, "far"), distances) << variant;
  }
}

TEST_P(LaterLesson, EveryRungMultipliesWithTheLoadsThatItsStopCounts) {
  // Each has its loads from shared memory for every 16 multiplications.
  for (const auto& [variant, loads] : {std::pair("default", 0),
                                       {"coalesced", 0},
                                       {"tiles", 32},
                                       {"strips", 18},
                                       {"registers", 8},
                                       {"float4", 2},
                                       {"double-buffered", 2}}) {
    const Recording recording = runRight("matmul-ladder", variant);
    EXPECT_EQ(valuesOf(recording, "c"), matrixProduct(inputOf(recording, "a"), inputOf(recording, "b"), 64)) << variant;
    EXPECT_EQ(accessesTo(recording, "ta", SiteKind::Load) + accessesTo(recording, "tb", SiteKind::Load),
              64 * 64 * 4 * loads)
        << variant;
  }

  // Only at this size do the last rungs have several blocks.
  const Recording larger = runRight("matmul-ladder", "double-buffered", {{"n", "128"}});
  EXPECT_EQ(valuesOf(larger, "c"), matrixProduct(inputOf(larger, "a"), inputOf(larger, "b"), 128));

  const Recording tensors = runRight("tensor-cores", "default");
  EXPECT_EQ(valuesOf(tensors, "c"), matrixProduct(inputOf(tensors, "a"), inputOf(tensors, "b"), 32));
}

TEST_P(LaterLesson, SoftmaxAgreesWithDoublesInBothForms) {
  for (const char* variant : {"default", "online"}) {
    for (const int n : {1, 3, 8, 11}) {
      const Recording recording = runRight("softmax", variant, {{"n", std::to_string(n)}, {"rows", "3"}});
      for (int row = 0; row < 3; ++row) {
        EXPECT_THAT(rowOf(valuesOf(recording, "out"), row, n),
                    Pointwise(DoubleNear(1e-6), softmaxOf(rowOf(inputOf(recording, "in"), row, n))));
      }
    }
  }
}

TEST_P(LaterLesson, LayerNormAgreesWithDoubles) {
  for (const int n : {1, 8, 21}) {
    const Recording recording = runRight("layer-norm", "default", {{"n", std::to_string(n)}});
    for (int row = 0; row < 2; ++row) {
      Numbers x = rowOf(inputOf(recording, "in"), row, n);
      const double mean = std::accumulate(x.begin(), x.end(), 0.0) / n;
      const double variance = std::inner_product(x.begin(), x.end(), x.begin(), 0.0) / n - mean * mean;
      for (int i = 0; i < n; ++i) {
        x[i] =
            (x[i] - mean) / std::sqrt(variance + 1e-5) * inputOf(recording, "gain")[i] + inputOf(recording, "bias")[i];
      }
      EXPECT_THAT(rowOf(valuesOf(recording, "out"), row, n), Pointwise(DoubleNear(1e-5), x));
    }
  }
}

TEST_P(LaterLesson, AttentionAgreesWithDoublesInBothForms) {
  for (const char* variant : {"default", "plain"}) {
    for (const int n : {8, 40}) {
      const Recording recording = runRight("flash-attention", variant, {{"n", std::to_string(n)}});
      for (int query = 0; query < n; ++query) {
        Numbers scores = matrixProduct(inputOf(recording, "k"), rowOf(inputOf(recording, "q"), query, 2), 2);
        for (double& each : scores) each /= std::sqrt(2.0);
        EXPECT_THAT(rowOf(valuesOf(recording, "out"), query, 2),
                    Pointwise(DoubleNear(1e-5), matrixProduct(softmaxOf(scores), inputOf(recording, "v"), n)));
      }
    }
  }
}

TEST_P(LaterLesson, BothScansAreRightWithTheAdditionsThatTheTourCounts) {
  for (const auto& [variant, n, additions] : {std::tuple("default", 2, 1),
                                              {"default", 16, 26},
                                              {"default", 1024, 2036},
                                              {"every-thread", 16, 49},
                                              {"every-thread", 1024, 9217}}) {
    const Recording recording = runRight("work-efficient-scan", variant, {{"n", std::to_string(n)}});
    Numbers totals = inputOf(recording, "in");
    std::partial_sum(totals.begin(), totals.end(), totals.begin());
    EXPECT_EQ(valuesOf(recording, "out"), totals);
    EXPECT_EQ(accessesTo(recording, "x", SiteKind::Store), n + additions);
  }
}

TEST_P(LaterLesson, CompactingMergingAndSortingAgreeWithTheStandardLibrary) {
  for (const char* n : {"1", "5", "12"}) {
    const Recording compaction = runRight("compaction", "default", {{"n", n}});
    Numbers kept = inputOf(compaction, "in");
    std::erase_if(kept, [](double each) { return each <= 0; });
    EXPECT_THAT(valuesOf(compaction, "count"), ElementsAre(static_cast<double>(kept.size())));
    kept.resize(std::stoul(n));
    EXPECT_EQ(valuesOf(compaction, "out"), kept);
    const Recording unordered =
        run({.target = "compaction", .variant = "atomic", .device = device(), .settings = {{"n", n}}});
    EXPECT_THAT(valuesOf(unordered, "out"), UnorderedElementsAreArray(kept));

    for (const char* variant : {"default", "by-output"}) {
      const Recording merge = runRight("merge", variant, {{"n", n}});
      Numbers merged;
      std::ranges::merge(inputOf(merge, "a"), inputOf(merge, "b"), std::back_inserter(merged));
      EXPECT_EQ(valuesOf(merge, "out"), merged) << variant;
    }

    const Recording sort = runRight("radix-sort", "default", {{"n", n}});
    Numbers sorted = inputOf(sort, "keys");
    std::ranges::sort(sorted);
    EXPECT_EQ(valuesOf(sort, "sorted"), sorted);
  }
}

TEST_P(LaterLesson, ThreadsThatWriteSeveralElementsAreNotSaidToBeTooFew) {
  const Recording recording = run({.target = "merge", .variant = "ties", .device = device()});
  EXPECT_THAT(recording.findings.at(0).hint, StartsWith("Check the index formula"));
}

TEST_P(LaterLesson, TheSparseProductIsThatOfTheDenseMatrix) {
  const Numbers dense{4, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 0, 1, 3, 5, 2, 1, 1,
                      0, 0, 0, 0, 0, 0, 0, 0, 6, 0, 2, 0, 3, 0, 0, 0, 0, 7};
  for (const char* variant : {"default", "lanes"}) {
    const Recording recording = runRight("sparse-matvec", variant, {{"x", "random:-50..50"}});
    EXPECT_EQ(valuesOf(recording, "y"), matrixProduct(dense, inputOf(recording, "x"), 6));
  }
}

TEST_P(LaterLesson, TheSearchFindsTheDistancesThatAQueueDoes) {
  const Recording recording = runRight("graph-search", "default");
  const Numbers start = inputOf(recording, "start");
  const Numbers to = inputOf(recording, "to");

  Numbers steps(8, -1);
  steps[0] = 0;
  for (std::queue<size_t> waiting({0}); !waiting.empty(); waiting.pop()) {
    const size_t node = waiting.front();
    for (auto edge = static_cast<size_t>(start[node]); edge < static_cast<size_t>(start[node + 1]); ++edge) {
      const auto next = static_cast<size_t>(to[edge]);
      if (steps[next] >= 0) continue;
      steps[next] = steps[node] + 1;
      waiting.push(next);
    }
  }
  EXPECT_EQ(valuesOf(recording, "steps"), steps);
  EXPECT_THAT(valuesOf(recording, "size"), ElementsAre(1, 2, 3, 2));
}

RUN_ON_EACH_DEVICE(LaterLesson);

}  // namespace
}  // namespace warpwalk::test
