// Tests the checks of streams and of the memory that the host shares with the device, and the timeline that they make.
#include <set>

#include "runtime/scenarios.hpp"

namespace warpwalk::test {
namespace {

class StreamChecks : public OnEachDevice {
 protected:
  static void expectAll(const std::vector<Scenario>& scenarios) {
    for (const Scenario& scenario : scenarios) expectScenario("stream_use.cu", scenario, device());
  }
};

TEST_P(StreamChecks, TheHostMustWaitForWhatItTouches) {
  const std::string missing = "error missing-sync";
  expectAll({
      {"pipeline", "", "8997000\n"},
      {"pipeline-waits-for-one", missing, "reads h[1500] while the copy on line"},
      {"pipeline-waits-for-one", missing, "Call cudaStreamSynchronize(b) before line"},
      {"refill-before-upload-ends", missing, "may still be reading it"},
      {"total-read-early", missing, "the kernel count"},
      {"registered-vector", missing, "reads byte 396 of values"},
      {"managed-variable", missing, "reads visitors while"},
      {"saved-too-early", missing, "reads m[0]"},
      {"callback", "", "9\n"},
      {"callback-in-other-stream", missing, "Put it into stream a"},
      {"flag-for-the-host", "", "7\n"},
      {"query-after-sleep", "", "3\n"},
  });
}

TEST_P(StreamChecks, StreamsMustWaitForEachOtherOnlyWhereTheyShareBytes) {
  const std::string missing = "error missing-sync";
  expectAll({
      {"two-streams", missing, "then a cudaEventRecord in stream a"},
      {"event-recorded-too-early", missing, "does not cover that work. The order must be"},
      {"joined-by-event", "", "10\n"},
      {"interleaved-halves", "", "18\n"},
      {"atomics-in-two-streams", "", "16\n"},
      {"upload-then-non-blocking", missing, "can return before the data has arrived"},
      {"free-in-other-stream", missing, "cudaFreeAsync frees pooled"},
  });
}

TEST_P(StreamChecks, HandlesFlagsAndDevicesMustExist) {
  expectAll({
      {"destroyed-stream", "error failed-call", "the launch uses the stream a, which line"},
      {"destroyed-event", "error failed-call", "the event ready"},
      {"bad-flags", "warning failed-call", "cudaStreamNonBlocking"},
      {"event-after-reset", "error failed-call", "cudaDeviceReset destroys them all"},
      {"never-recorded", "warning failed-call", "asks for the time of ready"},
      {"device-tried"},
      {"bad-device", "warning failed-call", "there is only device 0"},
  });
}

TEST_P(StreamChecks, ManagedAndPinnedMemoryStartsUnset) {
  expectAll({
      {"half-set", "error uninitialized-read", "x["},
      {"unset-pinned-uploaded", "error uninitialized-read", "x[0]"},
      {"unset-pinned-there-and-back", "", "done\n"},
      {"host-reads-unwritten", "error unwritten-output", "the host reads m[2990]"},
      {"host-reads-written", "", "4468555\n"},
      {"host-adds-to-unset", "error uninitialized-read", "the host reads bins[3]"},
  });
}

TEST_P(StreamChecks, WatchingTheHostChangesNothingThatItDoes) {
  expectAll({
      {"structs-with-every-byte", "", "32640\n"},
      {"files", "", "524288 1 1\n"},
      {"string", "", "hi\n"},
      {"filled-by-threads", "", "0\n"},
      {"pointer-inside-managed", "", "8\n"},
  });
}

RUN_ON_EACH_DEVICE(StreamChecks);

TEST(StreamRules, TheCallsThatWaitAreThoseThatWaitedOnAGpu) {
  const std::vector<std::string> measured = linesOf(readFile(inCheckout("tests/data/programs/waiting_calls.tsv")));
  ASSERT_GT(measured.size(), 50);

  for (size_t stream = 0; stream < 3; ++stream) {
    const Recording recording =
        run({.target = inCheckout("tests/data/programs/waiting_calls.cu"), .arguments = {"0", std::to_string(stream)}});
    std::set<std::string> unordered;
    for (const Finding& finding : recording.findings) {
      if (finding.kind == FindingKind::MissingSync) unordered.insert(std::to_string(finding.lines[0]));
    }

    for (const std::string& row : measured) {
      const std::vector<std::string> columns = split(row, '\t');
      EXPECT_EQ(unordered.contains(columns[0]), columns[2 + stream] == "0") << row << ", stream " << stream;
    }
  }
}

TEST(HostNames, ABufferIsNotNamedAfterAnotherBlocksVariable) {
  const Recording recording = runSource(R"(#include <cstdio>
#include <string>
int main(int count, char**) {
  if (count == 1) {
    std::string note = "a destructor puts this block into pieces";
    float* mine[8];
    cudaMallocManaged(&mine[0], 4);
    printf("%f", *mine[0]);
  }
  if (count == 2) {
    std::string note = "and this one";
    char* other[64];
    cudaMallocManaged(&other[0], 4);
  }
})");
  ASSERT_THAT(kindsOf(recording), ElementsAre("uninitialized-read"));
  EXPECT_THAT(recording.findings[0].message(), HasSubstr("mine[0]"));
}

TEST(StreamRules, PerThreadDefaultStreamsDoNotWaitForCreatedOnes) {
  const std::string program = R"(
__global__ void set(int* x) { *x = 1; }
int main() {
  int* x;
  cudaMallocManaged(&x, 4);
  cudaStream_t other;
  cudaStreamCreate(&other);
  set<<<1, 1, 0, other>>>(x);
  set<<<1, 1>>>(x);
})";
  EXPECT_THAT(kindsOf(runSource(program)), IsEmpty());
  EXPECT_THAT(kindsOf(runSource(program, {.nvccFlags = {"--default-stream=per-thread"}})), ElementsAre("missing-sync"));
}

TEST(ProgramTimelines, ListEachStreamsWorkAndWhatItWaitsFor) {
  const Recording recording = expectScenario("stream_use.cu", {"joined-by-event", "", "10\n"}, DeviceKind::Cpu);
  const ProgramTimeline& timeline = recording.program().timeline;

  std::vector<std::string> items;
  for (const TimelineItem& item : timeline.items) {
    items.push_back(timeline.lanes[item.lane].name + ": " + item.function + ' ' + item.subject);
  }
  ASSERT_THAT(
      items, ElementsAre("host: cudaMallocHost h", "host: cudaMalloc d", "host: cudaMallocManaged m", "stream a: fill ",
                         "stream a: cudaEventRecord ready", "stream b: cudaStreamWaitEvent ready", "stream b: twice ",
                         "host: cudaDeviceSynchronize "));
  EXPECT_THAT(timeline.items[5].waitsFor, ElementsAre(4));
  EXPECT_THAT(timeline.items[7].waitsFor, ::testing::Contains(6));
  EXPECT_EQ(timeline.buffers[timeline.items[3].uses.at(0).buffer].name, "m");
}

TEST(ProgramTimelines, KeepTheEndsOfALateMistake) {
  const Recording recording = runSource(R"(
__global__ void set(int* x) { *x = 1; }
int main() {
  int* x;
  cudaMallocManaged(&x, 4);
  for (int i = 0; i < 2500; i++) cudaDeviceSynchronize();
  set<<<1, 1>>>(x);
  return *x - 1;
})");
  const std::vector<TimelineItem>& items = recording.program().timeline.items;
  ASSERT_THAT(kindsOf(recording), ElementsAre("missing-sync"));
  ASSERT_THAT(recording.findings[0].timelineItems, ElementsAre(2000, 2001));
  EXPECT_EQ(items[2000].kind, TimelineItem::Kind::Launch);
  EXPECT_EQ(items[2000].unlistedBefore, 501);
  EXPECT_EQ(items[2001].subject, "*x");
}

TEST(Callbacks, AThreadThatOneStartsComesAfterTheStreamsWork) {
  const std::string program = scratchFile("handed_on.cu", R"(
    #include <cstdio>
    #include <thread>
    __global__ void fill(int* value) { *value = 7; }
    void handOn(void* value) { std::thread([=] { printf("%d", *(int*)value); }).join(); }
    int main() {
      int* value;
      cudaMallocHost(&value, sizeof(int));
      fill<<<1, 1>>>(value);
      cudaLaunchHostFunc(0, handOn, value);
      cudaDeviceSynchronize();
      cudaFreeHost(value);
    })");
  const Recording recording = run({.target = program});
  EXPECT_THAT(kindsOf(recording), IsEmpty());
  EXPECT_EQ(recording.program().standardOutput, "7");
}

}  // namespace
}  // namespace warpwalk::test
