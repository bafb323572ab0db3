// Where a whole program's expected values come from: its own reference, a serial version, or a file.
#include "runtime/results/own_verdict.hpp"
#include "runtime/scenarios.hpp"
#include "trace/file/recording_file.hpp"
#include "trace/verdict.hpp"

namespace warpwalk::test {
namespace {

constexpr const char* kEndsOfBlocks = "They are exactly every 64th element, from element 63.";

Recording runReferences(const std::string& scenario) {
  return run({.target = inCheckout("tests/data/programs/references.cu"), .arguments = {scenario}});
}

const Finding& wrongResultIn(const Recording& recording) {
  const auto finding = std::ranges::find(recording.findings, FindingKind::WrongResult, &Finding::kind);
  if (finding == recording.findings.end()) throw std::runtime_error("there is no wrong-result");
  return *finding;
}

TEST(References, AreFoundWhereverTheProgramKeepsThem) {
  const std::string warning = "warning wrong-result";
  for (const Scenario& scenario : std::vector<Scenario>{
           {"stack", warning, "16 of the 1,024 elements of out differ from mine, which looks like the program's"},
           {"pieces", warning, kEndsOfBlocks},
           {"freed", warning, "differ from mine"},
           {"global", warning, "all but the 64 elements that the first block writes"},
           {"grown", warning, "differ from precise"},
           {"everything", warning, "All 1,024 elements of out differ from h_ref"},
           {"silent", warning, kEndsOfBlocks},
           {"second", warning, "--launch 1 "},
           {"managed", warning, "differ from mine"},
           {"pitched", warning, "32 of the 1,024 elements of out differ from mine"}}) {
    expectScenario("references.cu", scenario, DeviceKind::Cpu);
  }
  EXPECT_EQ(runReferences("stack").program().standardOutput, "FAILED (1, 2.5)\n");
  EXPECT_THAT(wrongResultIn(runReferences("asserts")).text, HasSubstr(kEndsOfBlocks));
}

TEST(References, ArraysThatOnlyResembleAResultAreNone) {
  for (const Scenario& scenario : std::vector<Scenario>{{"input", "", ""},
                                                        {"iteration", "", "difference: 160\n"},
                                                        {"zeros", "", "3 students failed\n"},
                                                        {"changed", "", "largest difference: 154\n"},
                                                        {"border", "", "max error 0.002\n"}}) {
    const Recording recording = expectScenario("references.cu", scenario, DeviceKind::Cpu);
    EXPECT_THAT(recording.results, IsEmpty()) << scenario.name;
  }
}

TEST(References, AgreementIsSaidAndRoundingIsNoMistake) {
  EXPECT_THAT(assurancesOf(runReferences("agrees")),
              ::testing::Contains("out agrees with expected, which looks like the program's reference."));
  const Recording rounded = expectScenario("references.cu", {"rounding", "", "FAILED\n"}, DeviceKind::Cpu);
  EXPECT_TRUE(rounded.has(FindingKind::Rounding));
}

TEST(References, ARecordingKeepsTheResultAndItsWriters) {
  const Recording made =
      run({.target = inCheckout("tests/data/programs/sharpen.cu"), .limits = {.recordingBytes = 1 << 20}});
  const Recording recording = decodeRecording(encodeRecording(made), "sharpen.warp");
  const CheckedResult& result = *recording.wrongResultOf(wrongResultIn(recording));

  // Rows 15, 16, 31, 32 and so on up to 112 are wrong. Row 0 has nothing above it to read.
  EXPECT_THAT(result.array.shape, ElementsAre(120, 120));
  EXPECT_EQ(result.wrongCells.size(), 14 * 120);
  EXPECT_THAT(result.pattern, HasSubstr("the first and the last row of each 16 × 16 tile"));
  EXPECT_FALSE(recording.launches[0].hasAllEvents());
  EXPECT_EQ(recording.launches[0].writerOf(result.buffer, (64 * 120 + 50) * sizeof(float)), 4 * 8 + 3);
}

TEST(References, TheCommandLineLeadsFromTheElementToTheLine) {
  const std::string program = inCheckout("tests/data/programs/sharpen.cu");
  const Finished check = runWarpwalk({"check", program, "--device", "cpu", "--json"});
  EXPECT_EQ(check.status, 0);
  EXPECT_THAT(check.out, HasSubstr(R"("source":"host-array")"));
  EXPECT_THAT(check.out, HasSubstr(R"("wrong":1680)"));

  const Finished explain =
      runWarpwalk({"explain", program, "--device", "cpu", "--max-recording", "128KiB", "--element", "sharp[7730]"});
  EXPECT_THAT(explain.out, HasSubstr("written by block (3, 4), thread (2, 0), line 17"));
  EXPECT_THAT(explain.out,
              HasSubstr("Line 12 reads photo[7730]. By the pattern of the correct elements nearby, that would "
                        "be photo[7610]."));
}

constexpr const char* kWithSerial = R"(#include <cstdio>
__global__ void scale(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = i < n - MISSED ? in[i] / 3 : 0;
}
PLACE void scale_serial(int n, const float* in, float* out) {
  for (int i = 0; i < n; i++) out[i] = in[i] / 3;
}
int main() {
  float values[8] = {3, 6, 9, 12, 15, 18, 21, 1}, *in, *d_out;
  cudaMalloc(&in, sizeof values);
  cudaMalloc(&d_out, sizeof values);
  cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
  scale<<<2, 4>>>(in, d_out, 8);
  cudaMemcpy(values, d_out, sizeof values, cudaMemcpyDeviceToHost);
})";

TEST(References, AProgramsSerialVersionIsCompared) {
  const std::string program = scratchFile("with_serial.cu", kWithSerial);
  const Recording wrong = run({.target = program, .defines = {"MISSED=2", "PLACE="}});
  EXPECT_TRUE(wrongResultIn(wrong).isError());
  EXPECT_THAT(wrongResultIn(wrong).text,
              StartsWith("2 of the 8 elements of out differ from scale_serial. They are exactly the last 2 elements."));

  const Recording right = run({.target = program, .defines = {"MISSED=0", "PLACE=__device__"}});
  EXPECT_THAT(assurancesOf(right), ::testing::Contains("out agrees with scale_serial."));
}

TEST(References, GivenValuesAreComparedForProgramsAndKernels) {
  const std::string file = "@" + scratchFile("thirds.csv", "1.00,2.00,3.00,4.00,5.00,6.00,7.00,0.33\n");
  const Request program{.target = scratchFile("with_serial.cu", kWithSerial),
                        .defines = {"MISSED=0", "PLACE=__device__"}};
  const auto expecting = [](Request request, const std::string& name, const std::string& values) {
    request.expected = {{name, values}};
    return request;
  };
  EXPECT_THAT(assurancesOf(run(expecting(program, "d_out", file))),
              ::testing::Contains("out agrees with the file thirds.csv."));
  EXPECT_THAT(wrongResultIn(run(expecting(program, "out", "1,2,3,4,5,6,8,0.3333333"))).text, HasSubstr("out[6] is 7"));
  EXPECT_THAT(errorOf(expecting(program, "out", "1,2")), HasSubstr("has 2 values, and out has 8"));
  EXPECT_THAT(errorOf(expecting(program, "nothing", "1")), HasSubstr("the results are out"));

  const Request kernel{.target = scratchFile("twice.cu",
                                             "__global__ void twice(const int* in, int* out) {\n"
                                             "  out[threadIdx.x] = 2 * in[threadIdx.x];\n}"),
                       .grid = "1",
                       .block = "4",
                       .settings = {{"in", "1,2,3,4"}}};
  EXPECT_THAT(kindsOf(run(expecting(kernel, "out", "2,4,6,8"))), IsEmpty());
  EXPECT_EQ(wrongResultIn(run(expecting(kernel, "out", "2,4,6,9"))).count, 1);
  EXPECT_THAT(errorOf(expecting(kernel, "result", "1")), HasSubstr("there are in and out"));
}

TEST(References, TheProgramsOwnWordsAreUnderstood) {
  using enum runtime::OwnVerdict;
  const std::vector<std::pair<std::string, runtime::OwnVerdict>> cases{
      {"Test PASSED", Passed},
      {"Arrays match.", Passed},
      {"0 errors", Passed},
      {"mismatches: 0", Passed},
      {"0 of 64 elements are wrong", Passed},
      {"Max error: 0.02\nSuccess!", Passed},
      {"status: no error\nsum = 12", Silent},
      {"Max error: 1e-07", Silent},
      {"990 of 1000 match", Silent},
      {"Max error: 12.5", Doubtful},
      {"Arrays do not match!", Failed},
      {"Test 0 FAILED", Failed},
      {"\x1b[31mFAIL\x1b[0m", Failed},
      {"Mismatch at 0: 3 vs 4\nCompleted successfully", Failed},
      {"Error at index 0", Failed},
      {"results don't match", Failed},
      {"correct: no", Failed},
      {"37 wrong", Failed}};
  for (const auto& [output, verdict] : cases) {
    EXPECT_EQ(runtime::ownVerdictOf({.transcript = output}), verdict) << output;
  }
  EXPECT_EQ(runtime::ownVerdictOf({.exitCode = 1, .transcript = "PASSED"}), Failed);
}

}  // namespace
}  // namespace warpwalk::test
