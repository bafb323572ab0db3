// Tests the checks of host code that are not about order: sizes, memsets, results, leaks and clocks.
#include "runtime/scenarios.hpp"

namespace warpwalk::test {
namespace {

class HostCode : public OnEachDevice {
 protected:
  static void expectAll(const std::string& group, const std::vector<Scenario>& scenarios) {
    for (const Scenario& scenario : scenarios) expectScenario("host_code.cu", scenario, device(), group);
  }
};

TEST_P(HostCode, ACopyMustFitItsHostBuffer) {
  const std::string invalid = "error invalid-copy";
  expectAll("copies", {{"short-local", invalid, "writes 256 bytes of the host variable localHalf, which has only 128"},
                       {"short-global", invalid, "reads 256 bytes of the host variable globalHalf"},
                       {"round-brackets", invalid, "which has only 4"},
                       {"vector-from-middle", invalid, "from byte 4 of a host buffer"},
                       {"address-of-vector", invalid, "use data()"},
                       {"short-rows", invalid, "writes 240 bytes"},
                       {"exact-fits"}});
}

TEST_P(HostCode, SizeofAPointerIsRightOnlyForPointers) {
  expectAll("copies", {{"sizeof-array-parameter", "warning pointer-size", "sizeof(values)"},
                       {"sizeof-pointer-type", "warning pointer-size", "Use sizeof(float)"},
                       {"sizeof-member", "warning pointer-size", "Use sizeof(*view->data)"},
                       {"sizeof-vector", "warning pointer-size", "vector.size() * sizeof(vector[0])"},
                       {"sizeof-in-caller", "warning pointer-size", "sizeof(d)"},
                       {"copied-pointers"}});
}

TEST_P(HostCode, AWrongSizeIsBlamedOnlyForWhatItCauses) {
  const auto blamed = [](const std::string& name, FindingKind kind) {
    const Recording recording = run(
        {.target = inCheckout("tests/data/programs/host_code.cu"), .device = device(), .arguments = {name, "copies"}});
    EXPECT_TRUE(recording.has(FindingKind::PointerSize) && recording.has(kind)) << name;
    return std::ranges::any_of(recording.findings, [&](const Finding& finding) {
      return finding.kind == kind && finding.hint.starts_with("First mend the size on line");
    });
  };
  EXPECT_TRUE(blamed("sizeof-with-consequence", FindingKind::UninitializedRead));
  EXPECT_TRUE(blamed("sizeof-in-allocation", FindingKind::OutOfBounds));
  EXPECT_TRUE(blamed("sizeof-in-allocation", FindingKind::InvalidCopy));
  EXPECT_FALSE(blamed("sizeof-of-another-buffer", FindingKind::UninitializedRead));
  EXPECT_FALSE(blamed("sizeof-and-too-many-threads", FindingKind::OutOfBounds));
}

TEST_P(HostCode, MemsetSetsBytes) {
  expectAll("memsets", {{"ints-to-one", "warning memset-bytes", "each int of counts becomes 16843009, and not 1"},
                        {"ints-to-int-max", "warning memset-bytes", "becomes -1, and not 2147483647"},
                        {"ints-to-minus-one"},
                        {"ints-to-infinity"},
                        {"floats-to-half", "warning memset-bytes", "becomes 0, and not 0.5f"},
                        {"floats-to-zero"},
                        {"bools-to-one"},
                        {"set-and-overwritten"}});
}

TEST_P(HostCode, AResultMustReachTheHost) {
  const std::string unread = "warning unread-result";
  expectAll("results", {{"chain-fetched"},
                        {"chain-unread", unread, "the kernel add writes e"},
                        {"input-fetched", unread, "cudaMemcpy(array, e, bytes, cudaMemcpyDeviceToHost)"},
                        {"in-place-loop-unread", unread, "the kernel twice writes d"},
                        {"second-output-unread", unread, "the kernel split writes e,"},
                        {"uploaded-again", unread, "goes to the device, and not from it"},
                        {"own-scratch"},
                        {"asserted"},
                        {"warm-up"}});
  EXPECT_THAT(kindsOf(expectScenario("host_code.cu", {"benchmark", "", "1\n"}, device(), "clocks")),
              ElementsAre("unread-result"));
}

TEST_P(HostCode, OnlyBuffersThatAreLeftBehindLeak) {
  expectAll("results", {{"leak", "warning leak", "runs 10 times"}, {"freed-each-time"}, {"rows-kept"}});
}

TEST_P(HostCode, AClockMustNotStopBeforeTheKernel) {
  expectAll("clocks", {{"untimed", "warning untimed-work", "the kernel fill"},
                       {"timed", "", "1\n"},
                       {"start-after-warm-up", "", "1\n"},
                       {"start-with-a-plain-name", "", "1\n"},
                       {"seeds"},
                       {"launch-and-wait-timed-apart", "", "1\n"}});
}

RUN_ON_EACH_DEVICE(HostCode);

}  // namespace
}  // namespace warpwalk::test
