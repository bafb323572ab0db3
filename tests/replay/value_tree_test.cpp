// Checks which inputs flow into a result: on the interpreter, on a live GPU, and in what a GPU once recorded.
#include "replay/flow/value_tree.hpp"

#include <fmt/format.h>

#include "replay/addressing.hpp"
#include "support/comparison.hpp"
#include "trace/file/recording_file.hpp"

namespace warpwalk::test {
namespace {

using Names = std::vector<std::string>;

/// Returns the names of a buffer's elements from `first` up to, but without, `end`.
Names range(std::string_view buffer, int first, int end, int stride = 1) {
  Names names;
  for (int i = first; i < end; i += stride) names.push_back(fmt::format("{}[{}]", buffer, i));
  return names;
}

Names operator+(Names a, const Names& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

/// Makes the value trees of a recording's last launch.
class Explained {
 public:
  explicit Explained(Recording recording)
      : recording_(std::make_shared<Recording>(std::move(recording))),
        replay_(recording_, size32(recording_->launches) - 1),
        flow_(recording_) {}

  replay::ValueTree treeOf(const std::string& element) {
    return flow_.treeOf(replay_.launchIndex(), replay::parseElement(replay_, element).at(0));
  }

  /// Returns the names of the cells that flow into an element, and expects its tree to be complete.
  Names inputsOf(const std::string& element) {
    const replay::ValueTree tree = treeOf(element);
    EXPECT_TRUE(tree.complete) << element;
    Names names;
    for (const replay::CellId input : tree.inputs()) {
      names.push_back(cellName(*replay_.map().arrayInRange(input.array.range), input.cell));
    }
    return names;
  }

  [[nodiscard]] int setting(std::string_view name) const {
    return static_cast<int>(std::ranges::find(recording_->settings, name, &Setting::name)->value.integer());
  }

 private:
  std::shared_ptr<const Recording> recording_;
  replay::Replay replay_;
  replay::DataFlow flow_;
};

class Inputs : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "Gpu" && sharedEngine().devices().gpu() == nullptr) GTEST_SKIP() << "needs a GPU";
  }

  static DeviceKind device() { return GetParam() == "Gpu" ? DeviceKind::Gpu : DeviceKind::Cpu; }
};

/// Runs one of the launch files in tests/data, or loads a GPU's recording of it.
class InputsOfLaunch : public Inputs {
 protected:
  static Explained open(const std::string& name) {
    return Explained(GetParam() == "Recorded" ? loadRecording(inCheckout("tests/data/recordings/" + name + ".warp"))
                                              : run(launchRequest(name, device())));
  }
};

TEST_P(InputsOfLaunch, SharedMemorySumOverTwoLaunches) {
  Explained sum = open("two_launch_sum");
  EXPECT_EQ(sum.inputsOf("partial[1]"), range("in", 64, 128));
  EXPECT_EQ(sum.inputsOf("partial[2]"), range("in", 128, 150));
  EXPECT_EQ(sum.inputsOf("out[0]"), range("in", 0, 150));
  EXPECT_THAT(sum.treeOf("out[0]").writers, ElementsAre(replay::ValueTree::Writer{1, {0, 0}, {0, 11}}));
}

TEST_P(InputsOfLaunch, MaximumAndItsPosition) {
  Explained maximum = open("maximum");
  for (const std::string result : {"out", "where"}) {
    EXPECT_EQ(maximum.inputsOf(result + "[0]"), range("in", 0, 64));
    EXPECT_EQ(maximum.inputsOf(result + "[1]"), range("in", 64, 100));
  }
}

TEST_P(InputsOfLaunch, ShuffleSum) {
  Explained sum = open("shuffle_sum");
  EXPECT_EQ(sum.inputsOf("out[0]"), range("in", 0, 96));
  EXPECT_EQ(sum.inputsOf("out[1]"), range("in", 96, 150));
}

TEST_P(InputsOfLaunch, InclusiveScan) {
  Explained scan = open("scan");
  for (int i = 0; i < 80; ++i) EXPECT_EQ(scan.inputsOf(fmt::format("out[{}]", i)), range("in", i / 40 * 40, i + 1));
}

TEST_P(InputsOfLaunch, TiledProduct) {
  Explained product = open("tiled_product");
  const int inner = product.setting("inner");
  const int cols = product.setting("cols");
  for (int i = 0; i < product.setting("rows") * cols; ++i) {
    EXPECT_EQ(product.inputsOf(fmt::format("c[{}]", i)),
              range("a", i / cols * inner, (i / cols + 1) * inner) + range("b", i % cols, inner * cols, cols));
  }
}

TEST_P(InputsOfLaunch, StructMembersStayApartThroughCopiesAndCalls) {
  Explained push = open("particles");
  EXPECT_THAT(push.inputsOf("particles[1].position.y"),
              ElementsAre("particles[1].position.y", "field.forces[1].y", "field.forces[1].w"));
  EXPECT_THAT(push.inputsOf("particles[2].mass"), ElementsAre("particles[2].mass"));
}

INSTANTIATE_TEST_SUITE_P(On, InputsOfLaunch, ::testing::Values("Cpu", "Gpu", "Recorded"),
                         [](const auto& each) { return each.param; });

/// Runs a kernel's body on one warp, with 32 values in `in` of which the largest is neither first nor last.
class InputsOfCode : public Inputs {
 protected:
  static Explained open(const std::string& body) {
    return Explained(runSource(
        "__global__ void k(const int* in, int* out) {\n  int t = threadIdx.x;\n" + body + "\n}",
        {.device = device(),
         .grid = "1",
         .block = "32",
         .settings = {{"in", "3,1,4,1,5,9,2,6,5,3,5,8,9,7,9,3,2,3,8,4,6,2,6,4,3,3,8,3,2,7,9,5"}, {"out", "0"}},
         .shapes = {{"out", "32"}}}));
  }
};

TEST_P(InputsOfCode, EveryWayToWriteAMaximum) {
  for (const char* update :
       {"m = max(m, in[i]);", "m = in[i] > m ? in[i] : m;", "if (in[i] > m) m = in[i];",
        "if (in[i] <= m) continue;\n m = in[i];", "m = fmaxf(m, in[i]);", "int* p = &m;\n if (in[i] > *p) *p = in[i];",
        "if (in[i] > out[t]) out[t] = in[i];\n m = out[t];"}) {
    Names inputs =
        open(fmt::format("int m = 0;\nfor (int i = 0; i < 8; i++) {{\n{}\n}}\nout[t] = m;", update)).inputsOf("out[3]");
    std::erase(inputs, "out[3]");
    EXPECT_EQ(inputs, range("in", 0, 8)) << update;
  }
}

TEST_P(InputsOfCode, AddressesAndLoopBoundsAreNoPartOfAValue) {
  EXPECT_THAT(open("out[t] = in[in[t]];").inputsOf("out[2]"), ElementsAre("in[4]"));
  EXPECT_EQ(open("int s = 0;\nfor (int i = 0; i < in[t]; i++) s += in[20 + i];\nout[t] = s;").inputsOf("out[0]"),
            range("in", 20, 23));
  EXPECT_THAT(open("atomicAdd(&out[in[t]], 1);").inputsOf("out[9]"), ElementsAre("out[9]"));
  EXPECT_THAT(open("out[t] = t + 0 * (long)in;").inputsOf("out[9]"), IsEmpty());
}

TEST_P(InputsOfCode, ASearchDependsOnAllThatItLookedAt) {
  EXPECT_EQ(open("int at = -1;\nfor (int i = 0; i < 32; i++)\n if (in[i] == 9) { at = i; break; }\nout[t] = at;")
                .inputsOf("out[0]"),
            range("in", 0, 6));
}

TEST_P(InputsOfCode, Atomics) {
  Explained sum = open("if (t % 2) atomicAdd(out, in[t]);\nelse atomicMax(out + 1, in[t]);");
  EXPECT_EQ(sum.inputsOf("out[0]"), range("in", 1, 32, 2) + Names{"out[0]"});
  EXPECT_EQ(sum.inputsOf("out[1]"), range("in", 0, 32, 2) + Names{"out[1]"});
  EXPECT_EQ(sum.treeOf("out[0]").writers.size(), 16U);
}

TEST_P(InputsOfCode, ATicketDecidesWhoWorksAndNotWhatComesOut) {
  EXPECT_THAT(open("if (atomicAdd(out + 1, 1) == 31) out[0] = in[7];").inputsOf("out[0]"), ElementsAre("in[7]"));
}

TEST_P(InputsOfCode, ShufflesAndVotes) {
  EXPECT_THAT(open("out[t] = __shfl_xor_sync(~0u, (double)in[t], 5);").inputsOf("out[1]"), ElementsAre("in[4]"));
  EXPECT_THAT(open("out[t] = __shfl_up_sync(~0u, in[t], 2, 8);").inputsOf("out[9]"), ElementsAre("in[9]"));
  EXPECT_EQ(open("if (t < 4) out[t] = __ballot_sync(15, in[t] > 2);").inputsOf("out[1]"), range("in", 0, 4));
  EXPECT_EQ(open("out[t] = __syncthreads_count(in[t] > 2);").inputsOf("out[1]"), range("in", 0, 32));
}

TEST_P(InputsOfCode, ALostUpdateHasOnlyTheInputThatStayed) {
  Explained racy = open("out[0] += in[t];");
  const replay::ValueTree tree = racy.treeOf("out[0]");
  ASSERT_EQ(tree.inputs().size(), 2U);
  for (const replay::ValueTree::Node& node : tree.nodes) {
    if (node.label.starts_with("in[")) {
      EXPECT_EQ(node.value->bits, tree.nodes.back().value->bits);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(On, InputsOfCode, ::testing::Values("Cpu", "Gpu"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace warpwalk::test
