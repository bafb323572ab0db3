// Tests that warpwalk refuses what plain nvcc refuses, and warns of what nvcc warns of.
#include "base/text.hpp"
#include "engine/whole_program.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

std::string refusalOfSource(const std::string& source) {
  return errorOf({.target = scratchFile("refused.cu", source)});
}

std::vector<std::string> warningsOf(const std::string& source, Request request = {}) {
  std::vector<std::string> messages;
  for (const Finding& finding : runSource(source, std::move(request)).findings) {
    if (finding.kind == FindingKind::CompilerWarning) messages.push_back(finding.message());
  }
  return messages;
}

TEST(Compiler, RefusesWhatNvccDoes) {
  EXPECT_THAT(
      refusalOfSource("float square(float x) { return x * x; }\n__global__ void k(float* out) { *out = square(2); }"),
      ::testing::AllOf(HasSubstr("refused.cu(2): error: calling a __host__ function"), Not(HasSubstr("/include/"))));
  EXPECT_THAT(refusalOfSource("float scale = 2;\n__global__ void k(float* out) { *out = scale; }"),
              HasSubstr("undefined in device code"));
  EXPECT_THAT(refusalOfSource("#include <stdint.h>\n__global__ void k(uint64_t* sum) { atomicAdd(sum, (uint64_t)1); }"),
              HasSubstr("no instance of overloaded function \"atomicAdd\""));

  const std::string large =
      "__constant__ float table[32768];\n__global__ void k(float* out) { *out = table[threadIdx.x]; }\n";
  EXPECT_THAT(refusalOfSource(large), HasSubstr("may take 64 KiB"));
  EXPECT_THAT(refusalOfSource(large + "int main() {}"),
              ::testing::AllOf(HasSubstr("may take 64 KiB"), Not(HasSubstr("/include/"))));
}

TEST(Compiler, TakesHostCodeThatNoKernelUses) {
  EXPECT_THAT(
      warningsOf("int count;\nint next() { return ++count; }\n__global__ void k(int* out) { out[threadIdx.x] = 1; }"),
      IsEmpty());
}

TEST(Compiler, ShowsItsWarningsOnceEach) {
  const std::string kernel = "__global__ void k(int* out) {\n  int unused;\n  out[threadIdx.x] = 1;\n}\n";
  const char* warning = R"(Line 2: the compiler warns: variable "unused" was declared but never referenced.)";
  EXPECT_THAT(warningsOf(kernel), ElementsAre(warning));
  // The second time, the warning comes from the cache.
  for (int time = 0; time < 2; ++time) EXPECT_THAT(warningsOf(kernel + "int main() {}"), ElementsAre(warning));

  scratchFile("warns.cuh", kernel);
  EXPECT_EQ(runSource("#include \"warns.cuh\"").findings.at(0).file, "warns.cuh");
}

TEST(Compiler, NamesTheFlagOrTheHeaderThatNvccWouldNeed) {
  const std::string smaller =
      "#include <algorithm>\n__global__ void k(int* out) { out[threadIdx.x] = std::min(1, int(threadIdx.x)); }\n";
  EXPECT_THAT(warningsOf(smaller), ElementsAre(StartsWith("Line 2: nvcc needs --expt-relaxed-constexpr")));
  EXPECT_THAT(warningsOf(smaller + "int main() {}"), ElementsAre(HasSubstr("--expt-relaxed-constexpr")));
  EXPECT_THAT(warningsOf(smaller, {.nvccFlags = {"--expt-relaxed-constexpr"}}), IsEmpty());

  EXPECT_THAT(
      warningsOf("template <class F> __global__ void k(F f) { f(); }\nint main() { k<<<1, 1>>>([] __device__() {}); }"),
      ElementsAre(HasSubstr("--extended-lambda")));
  EXPECT_THAT(
      warningsOf(
          "template <class T> concept Any = true;\n__global__ void k(int* out) { out[threadIdx.x] = Any<int>; }"),
      ElementsAre(HasSubstr("-std=c++20")));
  EXPECT_THAT(warningsOf("__global__ void k(float* out) { out[uint32_t{threadIdx.x}] = FLT_MAX; }"),
              ElementsAre(HasSubstr("<float.h>"), HasSubstr("<stdint.h>")));
}

TEST(Compiler, GivesNoTextOfARequestToAShell) {
  const std::string marker = scratchFolder() / "marker";
  const std::string source = scratchFile("shell.cu", "int main() {}");
  run({.target = source, .defines = {"X=$(touch " + marker + ")"}});
  EXPECT_THAT(errorOf({.target = source, .nvccFlags = {"--run"}}), HasSubstr("--nvcc takes"));
  EXPECT_FALSE(std::filesystem::exists(marker));
}

TEST(Compiler, AMainThatThePreprocessorRemovesMakesNoProgram) {
  const auto isProgram = [](const std::string& condition, std::vector<std::string> defines = {}) {
    return sharedEngine().isWholeProgram(
        {.target = scratchFile("maybe.cu", condition + "\nint main() {}\n#endif\n"), .defines = std::move(defines)});
  };
  EXPECT_FALSE(isProgram("#if 0"));
  EXPECT_FALSE(isProgram("#ifdef TEST"));
  EXPECT_TRUE(isProgram("#ifdef TEST", {"TEST"}));
  EXPECT_TRUE(isProgram("#if 0\n#else"));
  EXPECT_TRUE(isProgram("#if defined(__CUDACC__) && !defined(__CUDA_ARCH__)"));

  // The condition may come from a header, and follows a change to it.
  for (const int wanted : {0, 1}) {
    scratchFile("wish.h", "#define WANTED " + std::to_string(wanted));
    EXPECT_EQ(isProgram("#include \"wish.h\"\n#if WANTED"), wanted == 1);
  }
}

}  // namespace
}  // namespace warpwalk::test
