// Builds whole programs from their source files, and runs the commands on them.
#include <fmt/format.h>
#include <sys/stat.h>

#include <nlohmann/json.hpp>

#include "support/pixels.hpp"
#include "support/scenes.hpp"

namespace warpwalk::test {
namespace {

using nlohmann::json;

/// Maps each entry of a compile cache to its inode. An entry that is made again is a new file, with another inode.
std::map<std::string, ino_t> entriesOfCache(const std::string& cache) {
  std::map<std::string, ino_t> files;
  for (const auto& entry : std::filesystem::directory_iterator(cache + "/warpwalk")) {
    struct stat status{};
    stat(entry.path().c_str(), &status);
    files[entry.path()] = status.st_ino;
  }
  return files;
}

TEST(Building, SeveralSourcesWithHeadersAndMacrosCompileOnce) {
  const std::string cache = scratchFolder() / "fresh cache";
  const std::string before = std::getenv("XDG_CACHE_HOME");
  setenv("XDG_CACHE_HOME", cache.c_str(), 1);

  // The program mixes C, C++ and CUDA, and has awkward paths, a byte order mark and Windows line endings.
  const std::string header = scratchFile("my $(work)/include/sizes.h", "#define COUNT 3\nint sumOnDevice();\n");
  const Request request{
      .target = scratchFile("my $(work)/main é.cpp",
                            "\xEF\xBB\xBF#include <cstdio>\r\n#include \"sizes.h\"\r\nextern \"C\" int plain(void);\r\n"
                            "int main() { printf(\"%d %d\\n\", sumOnDevice(), plain()); }\r\n"),
      .includeFolders = {std::filesystem::path(header).parent_path()},
      .defines = {"STEP=5"},
      .moreSources = {
          scratchFile("my $(work)/sum.cu",
                      "#include \"sizes.h\"\n__managed__ int sum;\n"
                      "static __global__ void add() { atomicAdd(&sum, STEP); }\n"
                      "int sumOnDevice() {\n  add<<<1, COUNT>>>();\n  cudaDeviceSynchronize();\n  return sum;\n}\n"),
          scratchFile("my $(work)/plain.c", "int plain(void) { int class = 9; return class; }\n"), header}};

  const Recording recording = run(request);
  EXPECT_EQ(recording.program().standardOutput, "15 9\n");
  EXPECT_EQ(recording.launches.at(0).hosted->place, (HostPlace{"sum.cu", 5}));

  // A second run compiles nothing.
  const auto compiled = entriesOfCache(cache);
  EXPECT_EQ(run(request).program().standardOutput, "15 9\n");
  EXPECT_EQ(entriesOfCache(cache), compiled);

  // A change to the header is noticed.
  scratchFile("my $(work)/include/sizes.h", "#define COUNT 4\nint sumOnDevice();\n");
  EXPECT_EQ(run(request).program().standardOutput, "20 9\n");

  // Without sum.cu, the program does not link.
  Request lacking = request;
  lacking.moreSources.erase(lacking.moreSources.begin());
  EXPECT_THAT(errorOf(lacking), HasSubstr("undefined reference to `sumOnDevice()'"));
  setenv("XDG_CACHE_HOME", before.c_str(), 1);
}

TEST(Building, AKernelMayCallIntoAnotherFile) {
  const Recording recording =
      run({.target =
               scratchFile("caller.cu",
                           "__device__ int twice(int);\n__managed__ int x = 4;\n__global__ void k() { x = twice(x); }\n"
                           "int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); return x; }\n"),
           .moreSources = {scratchFile("callee.cu", "\n__device__ int twice(int v) { return 2 * v; }\n")}});
  EXPECT_EQ(recording.program().exitCode, 8);
  EXPECT_THAT(recording.launches.at(0).launch.program.files, ::testing::UnorderedElementsAre("caller.cu", "callee.cu"));
}

TEST(Building, TakesCodeOfEitherStandard) {
  EXPECT_EQ(runSource("int main() { int requires = 3; return requires; }").program().exitCode, 3);
  EXPECT_EQ(runSource("int twice(auto x) { return 2 * x; }\nint main() { return twice(2); }").program().exitCode, 4);
}

TEST(Building, CallsThatCuda13RemovedWorkWithANote) {
  const Recording recording = runSource(R"(#include <cstdio>
int main() {
  struct cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  int* p;
  cudaMallocManaged(&p, 4);
  const int error = cudaMemPrefetchAsync(p, 4, cudaCpuDeviceId);
  printf("%d %d %d\n", device.clockRate > 0, error, cudaThreadSynchronize());
})");

  EXPECT_EQ(recording.program().standardOutput, "1 0 0\n");
  ASSERT_THAT(kindsOf(recording), ElementsAre("removed-call", "removed-call", "removed-call"));
  EXPECT_THAT(recording.findings[0].message(), StartsWith("Line 8: CUDA 13 has removed cudaThreadSynchronize."));
  EXPECT_EQ(recording.findings[0].hint, "Use cudaDeviceSynchronize.");
}

TEST(Building, WhatIsOutOfReachIsRefusedByNameWithItsLine) {
  EXPECT_EQ(
      errorOf(scene({"graph"})),
      fmt::format("scenes.cu:{}: warpwalk does not support graphs (cudaStreamBeginCapture)", sceneLine("capturing")));

  const auto refusal = [](const std::string& header, const std::string& body) {
    return errorOf({.target = scratchFile("far.cu", header + "\n__global__ void k(float* p) {\n  " + body +
                                                        "\n}\nint main() { k<<<1, 32>>>(0); }\n")});
  };

  EXPECT_THAT(refusal("#include <nccl_device.h>", "ncclDevComm_t team;"), HasSubstr("cannot find nccl_device.h"));
  EXPECT_THAT(refusal("texture<float, 1> old;", ""), StartsWith("far.cu:1: warpwalk does not support textures"));
  EXPECT_THAT(refusal("", "k<<<1, 1>>>(p);"), StartsWith("far.cu:3: warpwalk does not support launches from a kernel"));
  EXPECT_THAT(refusal("", "*p = __shfl_down(*p, 1);"), HasSubstr("__shfl_down_sync(0xffffffff, x, n)"));
  EXPECT_THAT(refusal("", "*p = __ballot(*p > 1);"), HasSubstr("__ballot_sync"));
  EXPECT_THAT(refusal("#include <mma.h>",
                      "using namespace nvcuda::wmma; fragment<accumulator, 8, 8, 32, int> c; load_matrix_sync(c, "
                      "(int*)p, 16, mem_row_major);"),
              StartsWith("far.cu:3: warpwalk does not support this tensor core instruction"));
}

TEST(ProgramCommands, CheckPassesArgumentsInputOutputAndExitCode) {
  const std::vector<std::string> start{programFolder() / "warpwalk", "check", scene({}).target, "--device", "cpu"};
  const auto check = [&](std::vector<std::string> rest) {
    rest.insert(rest.begin(), start.begin(), start.end());
    return runProgram(rest, "3 4\n");
  };

  const Finished text = check({"--", "echo", "two words", "--json"});
  EXPECT_EQ(text.status, 0);
  EXPECT_THAT(text.out, StartsWith("[two words][--json]number? 7\n\nRecorded on the CPU"));
  EXPECT_THAT(text.out, HasSubstr("The program ended with exit code 7."));
  EXPECT_EQ(text.err, "a warning\n");

  const json answer = json::parse(check({"--json", "--", "echo"}).out);
  EXPECT_EQ(answer["program"]["exit_code"], 7);
  EXPECT_EQ(answer["program"]["stdout"], "number? 7\n");
  EXPECT_FALSE(answer.contains("buffers"));

  const Finished mistaken = check({"--json", "--", "long-copy"});
  EXPECT_EQ(mistaken.status, 1);
  EXPECT_EQ(json::parse(mistaken.out)["findings"][0]["launch"], nullptr);
  EXPECT_EQ(json::parse(check({"--json", "--", "repeats", "20"}).out)["launches"][0]["repeats"], 20);

  EXPECT_THAT(check({"--block", "4", "--", "echo"}).err, HasSubstr("a whole program makes its own launches"));
  EXPECT_THAT(check({"100"}).err, HasSubstr("A program's own arguments go after --"));
}

TEST(ProgramCommands, ExplainRecordAndRenderWork) {
  const std::string source = scene({}).target;
  const auto explained = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"explain", "--json", "--device", "cpu"});
    return json::parse(runWarpwalk(arguments).out);
  };

  EXPECT_EQ(explained({source, "--launch", "1", "--thread", "1:2", "--", "doubling", "100"})["accesses"][1],
            (json{{"op", "write"}, {"buffer", "out"}, {"index", 66}, {"value", 264}, {"line", sceneLine("scaling")}}));
  EXPECT_EQ(explained({source, "--element", "counts[0]", "--", "repeats", "9"})["value"], 9);
  EXPECT_EQ(explained({source, "--element", "counts[0]", "--repeat", "3", "--", "repeats", "9"})["value"], 4);
  EXPECT_THAT(explained({source, "--thread", "0:0", "--repeat", "9", "--", "repeats", "9"})["error"],
              HasSubstr("there is no repeat 9"));
  EXPECT_THAT(explained({source, "--thread", "0:0", "--", "null"})["error"], HasSubstr("launched no kernel"));

  // The same commands work on a stored recording.
  const std::string recording = scratchFolder() / "program.warp";
  EXPECT_EQ(runWarpwalk({"record", source, "--device", "cpu", "-o", recording, "--", "doubling", "100"}).status, 0);
  EXPECT_EQ(explained({recording, "--element", "out[3]"})["value"], 12);
  EXPECT_THAT(runWarpwalk({"check", recording}).out, StartsWith("last 396\n"));
  for (const char* view : {"program", "threads"}) {
    const std::string picture = scratchFolder() / fmt::format("{}.png", view);
    const Finished rendered = runWarpwalk({"render", recording, "--view", view, "-o", picture});
    EXPECT_EQ(rendered.status, 0) << rendered.err;
    EXPECT_GT(Pixels::ofPng(readFile(picture)).shareOfEdges(), 0.005);
  }
}

TEST(ProgramCommands, AProgramBuildsWhenTheUserHasChosenATemporaryFolder) {
  const std::string folder = scratchFolder();
  const std::string program = scratchFile("chosen.cu", "#include <cstdio>\nint main() { puts(\"built\"); }\n");
  const Finished run = runProgram(
      {"env", "TMPDIR=" + folder, "XDG_CACHE_HOME=" + folder, programFolder() / "warpwalk", "check", program});
  EXPECT_THAT(run.out, StartsWith("built\n")) << run.err;
}

TEST(ProgramCommands, AProgramWithoutLaunchesIsDrawnOnlyAsItsList) {
  const std::string program = scratchFile("idle.cu", "int main() { return cudaDeviceSynchronize(); }\n");
  const std::string picture = scratchFolder() / "idle.png";
  EXPECT_EQ(runWarpwalk({"render", program, "-o", picture}).status, 0);
  for (const char* flag : {"--launch=2", "--thread=0:0", "--view=warps", "--step=3"}) {
    const Finished refused = runWarpwalk({"render", program, flag, "-o", picture});
    EXPECT_EQ(refused.status, 2) << flag;
    EXPECT_THAT(refused.err, HasSubstr("launched no kernel")) << flag;
  }
}

}  // namespace
}  // namespace warpwalk::test
