// Runs whole programs on both devices. In tests/data/programs, each NAME.out is what NAME.cu printed with the real
// runtime. The script tests/record-hardware makes those files.
#include "replay/addressing.hpp"
#include "replay/evidence.hpp"
#include "replay/flow/value_tree.hpp"
#include "runtime/child.hpp"
#include "support/scenes.hpp"
#include "trace/file/recording_file.hpp"
#include "trace/verdict.hpp"

namespace warpwalk::test {
namespace {

class OnDevice : public OnEachDevice {
 protected:
  /// Runs a request, and then encodes and decodes its recording. Decoding checks that the parts fit together.
  static Recording stored(const Request& request) {
    return decodeRecording(encodeRecording(run(request)), "the test's");
  }

  /// Runs the scene of scenes.cu that the first argument names.
  static Recording play(std::vector<std::string> arguments) { return stored(scene(std::move(arguments), device())); }

  /// Runs tests/data/programs/NAME.cu, and expects it to print what it does with the real runtime.
  static Recording expectOutputOfHardware(const std::string& name) {
    Recording recording = stored({.target = inCheckout("tests/data/programs/" + name + ".cu"), .device = device()});
    EXPECT_EQ(recording.device, device());
    EXPECT_EQ(recording.program().standardOutput, readFile(inCheckout("tests/data/programs/" + name + ".out")));
    EXPECT_EQ(recording.program().exitCode, 0);
    return recording;
  }
};

/// The name and the type of each buffer of a launch that is not hidden.
std::vector<std::string> shownBuffers(const Recording& recording, uint32_t launch) {
  std::vector<std::string> shown;
  for (const Array& buffer : recording.buffersOf(launch)) {
    if (!buffer.hidden) shown.push_back(buffer.name + " " + typeText(buffer));
  }
  return shown;
}

/// Replay computes a thread's addresses again, and notices if they differ from the logged ones.
void expectEveryLaunchReplays(const Recording& recording) {
  const auto shared = std::make_shared<Recording>(recording);
  for (uint32_t launch = 0; launch < recording.launches.size(); ++launch) {
    const replay::Replay replay(shared, launch);
    ASSERT_TRUE(replay.record().isKept());
    for (const uint32_t thread : {0U, replay.launch().threadsPerBlock() - 1}) {
      EXPECT_FALSE(replay.wholeTraceOf({0, thread}).mismatchesLog) << "launch " << launch;
    }
  }
}

TEST_P(OnDevice, PrintfGivesWhatTheHardwareDoes) {
  EXPECT_THAT(kindsOf(expectOutputOfHardware("printf_forms")), ElementsAre("printf-format", "printf-format"));
}

TEST_P(OnDevice, AsynchronousCopiesGiveWhatTheHardwareDoes) {
  const Recording recording = expectOutputOfHardware("async_copies");
  EXPECT_THAT(kindsOf(recording), IsEmpty());
  expectEveryLaunchReplays(recording);
}

TEST_P(OnDevice, PartialAndGridBarriersGiveWhatTheHardwareDoes) {
  const Recording recording = expectOutputOfHardware("barriers");
  EXPECT_THAT(kindsOf(recording), ElementsAre("invalid-launch"));
  EXPECT_THAT(recording.findings.at(0).message(), HasSubstr("all the blocks of a cooperative launch must run at once"));
}

TEST_P(OnDevice, GridSyncNeedsACooperativeLaunch) {
  const std::string source =
      "#include <cooperative_groups.h>\n"
      "__global__ void k() { cooperative_groups::this_grid().sync(); }\n"
      "int main() { k<<<2, 32>>>(); cudaDeviceSynchronize(); }\n";
  const Recording recording = stored({.target = scratchFile("ordinary.cu", source), .device = device()});
  EXPECT_THAT(kindsOf(recording), ElementsAre("invalid-launch"));
  EXPECT_THAT(recording.findings.at(0).message(),
              StartsWith("Line 3: 64 threads stopped at the grid.sync() at ordinary.cu:2, since this launch is not"));
}

TEST_P(OnDevice, ALaunchSeesEveryChangeSinceTheOneBefore) {
  // Between launches the host changes a pointer, managed memory and one far element, and once a launch is refused.
  const Recording recording = stored({.target = scratchFile("changes.cu", R"(#include <cstdio>
__global__ void add(int** cells, int at, int from) { cells[0][at] += cells[0][from] + *cells[600]; }
int main() {
  int *a, *b[2], **cells, five = 5, seen[3];
  cudaMalloc(&a, 40000);
  cudaMemset(a, 0, 40000);
  cudaMalloc(&cells, 8000);
  cudaMemcpy(cells, &a, 8, cudaMemcpyDefault);
  for (int i = 0; i < 2; i++) cudaMallocManaged(&b[i], 4);
  for (int i = 0; i < 6; i++) {
    if (i % 3 == 0) cudaMemcpy(cells + 600, &b[i / 3], 8, cudaMemcpyDefault);
    *b[i / 3] = 100 * i;
    if (i == 1) cudaMemcpy(a + 9000, &five, 4, cudaMemcpyDefault);
    if (i == 1) add<<<1, 2000>>>(cells, 0, 0);
    add<<<1, 1>>>(cells, i % 3, 9000);
    cudaMemcpy(seen, a, 12, cudaMemcpyDefault);
  }
  printf("%d %d %d", seen[0], seen[1], seen[2]);
})"),
                                      .device = device()});

  EXPECT_EQ(recording.program().standardOutput, "305 510 710");
  EXPECT_THAT(kindsOf(recording), ElementsAre("invalid-launch"));
}

TEST_P(OnDevice, WrongCallsGetTheHardwaresErrorCodes) { expectOutputOfHardware("error_codes"); }

TEST_P(OnDevice, EveryKindOfMemoryWorks) {
  const Recording recording = expectOutputOfHardware("memory");
  EXPECT_THAT(kindsOf(recording), ElementsAre("memset-bytes")) << "It sets the bytes of an int to 1, to print them.";
  EXPECT_THAT(shownBuffers(recording, 0),
              ::testing::IsSupersetOf({"total int", "first Node[1]", "first[0].next[0].next Node[1]"}));
  expectEveryLaunchReplays(recording);
}

TEST_P(OnDevice, StreamsAndEventsWorkAndTimesAreLabelled) {
  const Recording recording = expectOutputOfHardware("streams");
  ASSERT_THAT(kindsOf(recording), ElementsAre("printf-format", "failed-call", "not-gpu-time"));
  EXPECT_THAT(std::ranges::find(recording.findings, FindingKind::NotGpuTime, &Finding::kind)->message(),
              HasSubstr(device() == DeviceKind::Cpu ? "interpreter" : "include warpwalk's recording"));
  expectEveryLaunchReplays(recording);
}

TEST_P(OnDevice, GroupsCubHalvesPointersAndSpinningWork) {
  const Recording recording = expectOutputOfHardware("libraries");
  EXPECT_THAT(kindsOf(recording), IsEmpty());
  expectEveryLaunchReplays(recording);
}

TEST_P(OnDevice, AFailedAssertionSpoilsTheDevice) {
  const Recording recording = expectOutputOfHardware("assertion");
  EXPECT_THAT(kindsOf(recording), ElementsAre("assertion"));
  EXPECT_EQ(recording.program().standardError,
            "assertion.cu:7: void check(int): block: [0,0,0], thread: [3,0,0] Assertion `threadIdx.x < n` failed.\n");

  const Recording trap =
      run({.target = inCheckout("tests/data/programs/assertion.cu"), .device = device(), .arguments = {"trap"}});
  EXPECT_THAT(trap.program().standardOutput, HasSubstr("launch: cudaSuccess\nsync: cudaErrorLaunchFailure\n"));
}

TEST_P(OnDevice, ListsCallsWithTheirLinesAndNamesBuffersForEachLaunch) {
  const Recording recording = play({"doubling", "100"});
  EXPECT_EQ(recording.program().standardOutput, "last 396\n");

  const std::vector<HostCall>& calls = recording.program().calls;
  std::vector<std::string> texts;
  for (size_t i = 2; i < calls.size(); ++i) texts.push_back(std::string(nameOf(calls[i].kind)) + ": " + calls[i].text);
  EXPECT_THAT(texts,
              ElementsAre("allocate: 400 bytes of device memory for “in”",
                          "allocate: 400 bytes of device memory for “out”", "copy: 400 bytes from the host to “in”",
                          "launch: scale<<<2, 64>>>(“in”, “out”, 100)", "launch: scale<<<2, 64>>>(“out”, “in”, 100)",
                          "copy: 400 bytes from “in” to the host", "free: “out”"));

  EXPECT_EQ(calls[2].place, (HostPlace{"scenes.cu", sceneLine("allocating")}));
  EXPECT_EQ(calls[4].place.line, sceneLine("copying"));
  EXPECT_EQ(calls[5].place.line, sceneLine("launching"));

  EXPECT_THAT(shownBuffers(recording, 0), ElementsAre("in float[100]", "out float[100]"));
  EXPECT_THAT(shownBuffers(recording, 1), ElementsAre("out float[100]", "in float[100]"));

  // A value is traced back only as far as the inputs of its own launch.
  const auto shared = std::make_shared<Recording>(recording);
  const replay::Replay second(shared, 1);
  const replay::ValueTree tree = replay::DataFlow(shared).treeOf(1, replay::parseElement(second, "out[9]")[0], {});
  EXPECT_EQ(tree.nodes.back().value->number(), 36);
  EXPECT_EQ(tree.inputs(), replay::parseElement(second, "in[9]"));
}

TEST_P(OnDevice, LearnsRowsAndTypesFromTheAccesses) {
  const Recording recording = play({"shapes"});
  EXPECT_THAT(shownBuffers(recording, 0), ::testing::UnorderedElementsAre("from int[5][7]", "to int[7][5]"));
  EXPECT_THAT(shownBuffers(recording, 1), ElementsAre("rows[0] short[3]", "rows[1] short[3]", "rows pointer[2]"));
}

TEST_P(OnDevice, RepeatsFoldAndAnyOneCanBeRecorded) {
  Request request = scene({"repeats", "500"}, device());
  request.focus = {0, 41};
  const Recording recording = stored(request);

  EXPECT_EQ(recording.program().standardOutput, "500\n");
  ASSERT_EQ(recording.launches.size(), 1);
  EXPECT_EQ(recording.launches[0].hosted->repeats, 500);
  EXPECT_EQ(recording.launches[0].hosted->shownRepeat, 41);
  EXPECT_EQ(recording.program().calls.size(), 5);

  const replay::Replay replay(std::make_shared<Recording>(recording), 0);
  const replay::CellId cell = replay::parseElement(replay, "counts[0]")[0];
  EXPECT_EQ(replay.memory().cellAt(cell.array, 0, 0).value->integer(), 41);
  EXPECT_EQ(replay.memory().cellAt(cell.array, 0, replay.timeline().lastStep()).value->integer(), 42);
}

TEST_P(OnDevice, ARepeatWithAMistakeStandsApartAndTheRunGoesOn) {
  const Recording recording = play({"drifts"});
  EXPECT_EQ(recording.program().standardOutput, "1 cudaSuccess\n");
  ASSERT_THAT(kindsOf(recording), ElementsAre("out-of-bounds"));
  EXPECT_EQ(recording.findings[0].launch, 1);
  EXPECT_EQ(recording.findings[0].count, 5);
  EXPECT_EQ(launchText(recording, 1), "count<<<1, 1>>>(counts, 4)");
  EXPECT_EQ(recording.launches[0].hosted->repeats, 4);
  EXPECT_TRUE(
      replay::Evidence(replay::Replay(std::make_shared<Recording>(recording), 1), recording.findings[0]).acts[0].step);
}

TEST_P(OnDevice, ALargeLaunchKeepsTheBlockThatIsAskedFor) {
  Request request = scene({"doubling", "2000000"}, device());
  const auto keeps = [&] {
    const LaunchRecord record = run(request).launches[0];
    EXPECT_EQ(record.blocksChecked, 31250);
    return std::ranges::binary_search(record.keptBlocks, 17000U);
  };

  EXPECT_FALSE(keeps());
  request.focus = {0, 0, "17000"};
  EXPECT_TRUE(keeps());
}

TEST_P(OnDevice, ManagedMemoryStartsUnsetAndHasBounds) {
  const Recording recording = play({"managed"});
  EXPECT_EQ(recording.program().standardOutput, "42\n");
  EXPECT_EQ(launchText(recording, 0), "scale<<<1, 5>>>(in + 4, in + 8, 5)");
  ASSERT_THAT(kindsOf(recording), ElementsAre("out-of-bounds", "race", "uninitialized-read"));
  EXPECT_EQ(recording.findings[2].count, 4);
  EXPECT_THAT(recording.findings[0].message(), HasSubstr("thread 4, at in[12]"));
  EXPECT_THAT(recording.findings[1].message(), HasSubstr("thread 4 reads in[8]"));
}

TEST_P(OnDevice, MemoryThatWasNeverWrittenReadsAsZero) {
  const Recording recording = play({"unset"});
  EXPECT_EQ(recording.program().standardOutput, "1\n");
  EXPECT_THAT(kindsOf(recording), ElementsAre("uninitialized-read"));
}

TEST_P(OnDevice, MistakesAreNamedAtTheirLines) {
  struct Mistake {
    std::string scene;
    std::string kind;
    std::string lineComment;  ///< The comment that marks the expected line in scenes.cu.
    std::string words;        ///< A part of the expected message.
  };
  const std::vector<Mistake> cases{
      {"host-pointer", "invalid-pointer", "counting", "through a pointer to host memory"},
      {"freed", "invalid-pointer", "counting", "after it was freed"},
      {"refused", "invalid-launch", "refusing", "a block has 2000 threads"},
      {"long-copy", "invalid-copy", "overrunning", "covers 17 bytes of the buffer from line 28, which has only 16"},
      {"device-pointer", "invalid-pointer", "peeking", "which is device memory"},
      {"null", "invalid-pointer", "nothing", "where there is no memory"},
      {"division", "crash", "dividing", "Floating point exception"},
      {"assert", "assertion", "asserting", "in the host code"},
      {"hasty", "lost-output", "greeting", "is lost"}};

  for (const auto& [name, kind, lineComment, words] : cases) {
    const Recording recording = play({name});
    ASSERT_THAT(kindsOf(recording), ElementsAre(kind)) << name;
    EXPECT_EQ(recording.findings[0].lines.at(0), sceneLine(lineComment)) << name;
    EXPECT_THAT(recording.findings[0].message(), HasSubstr(words));
    EXPECT_EQ(recording.program().standardOutput, "") << name;
  }

  const Recording overflow = play({"overflow"});
  EXPECT_THAT(overflow.findings.at(0).message(), HasSubstr("runs out of stack"));
  EXPECT_EQ(overflow.program().exitCode, 139);
}

TEST_P(OnDevice, AnEndlessKernelStopsTheProgram) {
  const Recording recording = play({"endless"});
  EXPECT_THAT(kindsOf(recording), ElementsAre("no-progress"));
  EXPECT_EQ(recording.program().end, ProgramRun::End::Stopped);
  EXPECT_EQ(recording.program().standardOutput, "");
}

TEST_P(OnDevice, CancellingKeepsWhatWasRecorded) {
  Console console;
  console.onProgress = [&](const RunStatus& status) {
    if (status.launchesDone > 0) console.cancelled = true;
  };
  const Recording recording = sharedEngine().run(scene({"forever"}, device()), engine::Engine::Keep::Events, &console);

  EXPECT_EQ(recording.program().end, ProgramRun::End::Cancelled);
  EXPECT_EQ(recording.program().standardOutput, "started\n");
  EXPECT_THAT(kindsOf(recording), IsEmpty());
  EXPECT_FALSE(recording.launches.at(0).log.events.empty());
}

TEST_P(OnDevice, ATimingLoopSeesEveryChangeOfItsInput) {
  const Recording recording = play({"timing"});
  EXPECT_EQ(recording.program().standardOutput, "6000\n");
  EXPECT_EQ(recording.launches.at(0).hosted->repeats, 3000);
}

RUN_ON_EACH_DEVICE(OnDevice);

TEST(Child, AProgramThatMayNotBeExecutedGivesItsReasonOnceAndNotAsOutput) {
  // A file without permission to execute fails just as one in a folder that is mounted noexec does.
  const std::string program = scratchFile("not executable", "");
  Console console;
  std::string shown;
  console.onOutput = [&](std::string_view text, bool /*isError*/) { shown += text; };

  // ThreadSanitizer flushes the standard streams even in _exit, so the child must not inherit unwritten output.
  std::fflush(stdout);
  runtime::Child child(program, {"program"}, "", console, [] { return RunStatus{}; });
  const runtime::Child::Ending ending = child.wait();

  EXPECT_THAT(ending.startFailure.value_or(""), HasSubstr("set TMPDIR to one that does"));
  EXPECT_EQ(ending.run.standardError, "");
  EXPECT_EQ(shown, "");
}

}  // namespace
}  // namespace warpwalk::test
