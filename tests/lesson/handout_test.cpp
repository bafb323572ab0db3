// A teacher's exercises reach students without their solutions.
#include "base/files.hpp"
#include "source/serial_part.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

constexpr const char* kSolution = R"(// The secret is to use the global index.
#define SECRET_INDEX (blockIdx.x * blockDim.x + threadIdx.x)
#define FACTOR 3
__device__ int place();
__device__ int tripled(int x) { return FACTOR * x; /* secret too */ }
__device__ int place() { return SECRET_INDEX; }
__global__ void triple(const int* in, int* out, int n) {
  if (place() < n) out[place()] = tripled(in[place()]);
}
__device__ void serial(const int* in, int* out, int n) {
  for (int i = 0; i < n; i++) out[i] = tripled(in[i]);
}
)";

/// Writes a folder with one exercise, and returns its path.
std::string folderWith(const std::string& name, const std::string& solution) {
  scratchFile(name + "/start.cu", "__global__ void triple(const int* in, int* out, int n) {}\n");
  scratchFile(name + "/private/solution.cu", solution);
  scratchFile(name + "/marks.csv", "secret");
  scratchFile(name + "/triple.toml", R"(source = "start.cu"
text = "Triple each element."
parameters = { n = 6 }
launch = { grid = "(n + 3) / 4", block = 4 }
buffers = { in = { shape = "n", fill = "random" }, out = { shape = "n", fill = "unset" } }
serial = { source = "private/solution.cu" }
exercise = { cases = [{ set = { n = 10 } }] }
)");
  return scratchFolder() / name;
}

TEST(Handout, MarksAnswersAndHasNothingOfTheSolution) {
  const std::string folder = folderWith("week4", kSolution);
  const std::filesystem::path out = scratchFolder() / "for students";
  ASSERT_EQ(runWarpwalk({"handout", folder, "-o", out}).status, 0);

  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(out)) {
    if (!entry.is_regular_file()) continue;
    names.push_back(entry.path().filename());
    EXPECT_THAT(readFile(entry), Not(::testing::ContainsRegex("secret|SECRET|blockIdx"))) << entry;
  }
  EXPECT_THAT(names, ::testing::UnorderedElementsAre("triple.toml", "start.cu", "solution.cu"));

  const auto mark = [&](const std::string& answer) {
    return runWarpwalk({"check", answer, "--exercise", "triple", "--lessons", out / "week4"}).status;
  };
  EXPECT_EQ(mark(folder + "/private/solution.cu"), 0);
  EXPECT_EQ(mark(folder + "/start.cu"), 1);
}

TEST(Handout, WritesOverNothingAndRefusesASolutionInAHeader) {
  const std::string folder = folderWith("week5", kSolution);
  EXPECT_THAT(runWarpwalk({"handout", folder, "-o", scratchFolder()}).err, HasSubstr("is there already"));
  EXPECT_EQ(readFile(folder + "/private/solution.cu"), kSolution);

  scratchFile("week6/private/all.cuh", kSolution);
  const Finished refused =
      runWarpwalk({"handout", folderWith("week6", "#include \"all.cuh\"\n"), "-o", scratchFolder() / "new"});
  EXPECT_THAT(refused.err, HasSubstr("all.cuh has a kernel, which may be a solution"));
  EXPECT_FALSE(exists(scratchFolder() / "new"));
}

TEST(Handout, KeepsTypesAndASerialVersionOfAnotherName) {
  EXPECT_EQ(source::serialPartOf("struct P { int x; };\ntemplate <int T> __global__ void k(P* p) { p->x = T; }\n"
                                 "namespace mine {\n__device__ int slow(P* p) { return p->x; }\n"
                                 "__device__ int fast(P* p) { return 1; }\n}\n",
                                 {"slow"}),
            "struct P { int x; };\nnamespace mine {\n__device__ int slow(P* p) { return p->x; }\n}\n");
}

}  // namespace
}  // namespace warpwalk::test
