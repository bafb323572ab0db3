// Tests each limit from both sides, in a process that has little memory and little time.
#include <fmt/format.h>

#include "support/support.hpp"
#include "trace/file/recording_file.hpp"

namespace warpwalk::test {
namespace {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
// The sanitizer reserves far more than any cap allows.
constexpr const char* kCaps = R"(ulimit -t 120; exec "$@")";
#else
constexpr const char* kCaps = R"(ulimit -t 20; ulimit -d 1000000; exec "$@")";
#endif

constexpr const char* kFill = "__global__ void fill(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] = 1; }\n";

/// Runs warpwalk on the CPU under the caps, and expects this exit status. Returns all that it printed.
std::string capped(int status, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"sh", "-c", kCaps, "sh", programFolder() / "warpwalk"});
  arguments.insert(arguments.end(), {"--device", "cpu"});
  const Finished finished = runProgram(arguments);
  EXPECT_EQ(finished.status, status) << finished.err;
  return finished.out + finished.err;
}

/// Writes a program that has the kernel `fill` and this body in its main(), and returns its path.
std::string programWith(const std::string& body) {
  return scratchFile("program.cu",
                     fmt::format("#include <cstdio>\n{}int main() {{\n  int* out = nullptr;\n  {}\n}}\n", kFill, body));
}

TEST(Limits, TheLargestGridIsRefusedAtOnce) {
  const std::string words = "2,147,483,647 blocks of 32 threads, and the limit is 536,870,912 threads";
  EXPECT_THAT(capped(2, {"check", "grid-stride", "--grid", "2147483647", "--block", "32"}), HasSubstr(words));
  EXPECT_THAT(capped(2, {"check", scratchFile("fill.cu", kFill), "--grid", "2147483647", "--block", "32"}),
              HasSubstr(words));
  EXPECT_THAT(capped(2, {"check", programWith("fill<<<2147483647, 32>>>(out);")}), HasSubstr(words));
}

TEST(Limits, ThreadsCountInWholeWarps) {
  capped(0, {"check", "grid-stride", "--grid", "2", "--block", "4", "--max-threads", "64"});
  EXPECT_THAT(capped(2, {"check", "grid-stride", "--grid", "3", "--block", "4", "--max-threads", "64"}),
              HasSubstr("--max-threads"));
}

TEST(Limits, ATerabyteIsRefusedAtOnce) {
  const std::string fill = scratchFile("fill.cu", kFill);
  EXPECT_THAT(capped(2, {"check", fill, "--shape", "out=250000000000"}), HasSubstr("out would have 2.5e+11 elements"));
  EXPECT_THAT(capped(2, {"check", fill, "--shape", "out=500000x500000"}), HasSubstr("out would have 2.5e+11 elements"));

  const std::string launch = scratchFile("fill.toml",
                                         "source = \"fill.cu\"\nlaunch = { grid = 1, block = 1 "
                                         "}\n[buffers]\nout = { shape = 274877906944 }\n");
  EXPECT_THAT(capped(2, {"check", launch}),
              HasSubstr("out would take 1 TiB, and the limit for a kernel's buffers is 2 GiB"));

  EXPECT_THAT(capped(0, {"check", programWith("puts(cudaGetErrorName(cudaMalloc(&out, 1ull << 40)));")}),
              HasSubstr("cudaErrorMemoryAllocation"));
}

TEST(Limits, MemoryIsForAllBuffersTogether) {
  const std::string copy = scratchFile(
      "copy.cu",
      "__global__ void copy(const int* in, int* out, int n) {\n  for (int i = 0; i < n; ++i) out[i] = in[i];\n}\n");
  capped(0, {"check", copy, "--grid", "1", "--block", "1", "--set", "n=1024", "--max-memory", "8KiB"});
  EXPECT_THAT(capped(2, {"check", copy, "--grid", "1", "--block", "1", "--set", "n=1024", "--max-memory", "6KiB"}),
              HasSubstr("in would take 4 KiB of 8 KiB in all"));

  const std::string program = programWith("puts(cudaGetErrorName(cudaMalloc(&out, 5ull << 30)));");
  EXPECT_THAT(capped(0, {"check", program}), HasSubstr("cudaErrorMemoryAllocation"));
  EXPECT_THAT(capped(0, {"check", program, "--max-memory", "6GiB"}), HasSubstr("cudaSuccess"));
}

TEST(Limits, AComputerWithTooLittleMemorySaysSo) {
  if (std::string_view(kCaps).find("-d") == std::string_view::npos) GTEST_SKIP() << "needs a cap on memory";
  EXPECT_THAT(capped(2, {"check", "grid-stride", "--set", "n=400000000"}), HasSubstr("too little memory"));
}

TEST(Limits, EndlessRecursionIsAFinding) {
  const std::string source = scratchFile("deep.cu",
                                         "__device__ int down(int n) { return down(n + 1) + 1; }\n__global__ void "
                                         "deep(int* out) { out[threadIdx.x] = down(0); }\n");
  EXPECT_THAT(capped(1, {"check", source, "--grid", "1000", "--block", "256"}), HasSubstr("no-progress"));
}

TEST(Limits, EndlessPrintingIsCutAndAFinding) {
  const std::string source = scratchFile(
      "chatty.cu", "__global__ void chatty(int* out) {\n  for (;;) printf(\"thread %d\\n\", threadIdx.x);\n}\n");
  const std::string printed = capped(1, {"check", source, "--grid", "1000", "--block", "256"});
  EXPECT_NE(printed.find("no-progress"), std::string::npos);
  EXPECT_LT(printed.size(), 2 * kMiB);

  const std::string path = scratchFolder() / "chatty.warp";
  capped(0, {"record", source, "--grid", "1000", "--block", "256", "-o", path});
  EXPECT_TRUE(loadRecording(path).launches[0].truncated);
}

TEST(Limits, ASourceOrAHeaderMayBeTooLarge) {
  const std::string comment = "// " + std::string(5 * kMiB, 'x') + "\n";
  const std::string large = scratchFile("large.cu", comment + kFill);
  EXPECT_THAT(capped(2, {"check", large}), HasSubstr("large.cu is larger than 4 MiB"));
  capped(0, {"check", large, "--max-source", "6MiB"});

  scratchFile("large.h", comment);
  EXPECT_THAT(capped(2, {"check", scratchFile("small.cu", std::string("#include \"large.h\"\n") + kFill)}),
              HasSubstr("large.h is larger than 4 MiB"));
}

TEST(Limits, ASmallRecordingKeepsSomeBlocksAndChecksAll) {
  const std::string path = scratchFolder() / "part.warp";
  capped(0, {"record", scratchFile("fill.cu", kFill), "--grid", "200", "--block", "64", "--max-recording", "16KiB",
             "-o", path});

  const LaunchRecord record = loadRecording(path).launches[0];
  EXPECT_EQ(record.blocksChecked, 200);
  EXPECT_LE(record.log.byteSize(), 16 << 10);
  EXPECT_THAT(capped(2, {"explain", path, "--thread", "100:0"}), HasSubstr("does not have the events of block 100"));
}

TEST(Limits, AnElementOfALargeLaunchIsExplainedWithoutRunningEveryThreadAgain) {
  const std::string program = inCheckout("tests/data/programs/sharpen.cu");
  EXPECT_THAT(capped(0, {"explain", program, "--set", "kSide=400", "--element", "sharp[25650]"}),
              HasSubstr("Line 12 reads photo[25650]"));
}

TEST(Limits, ASizeThatMakesNoSenseIsRefused) {
  for (const char* size : {"0", "64", "-1", "lots", "9TiB"}) {
    EXPECT_THAT(capped(2, {"check", "grid-stride", std::string("--max-recording=") + size}),
                HasSubstr("--max-recording"))
        << size;
  }
}

}  // namespace
}  // namespace warpwalk::test
