// Headers that cannot be found. Those of libraries have made-up names, because a whole CUDA Toolkit has the real ones.
#include "support/support.hpp"
#include "trace/verdict.hpp"

namespace warpwalk::test {
namespace {

constexpr const char* kSevens = "__global__ void k(int* out) { out[threadIdx.x] = 7; }\n";

/// A program with this header, and with `more` at the end of its main().
std::string programWith(const std::string& header, const std::string& more) {
  return "#include " + header + "\n" + kSevens +
         "int main() {\n  int *device, result;\n  cudaMalloc(&device, 128);\n  k<<<1, 32>>>(device);\n"
         "  cudaMemcpy(&result, device, 4, cudaMemcpyDeviceToHost);\n  " +
         more + "\n}\n";
}

class MissingHeaders : public OnEachDevice {};
RUN_ON_EACH_DEVICE(MissingHeaders);

TEST_P(MissingHeaders, DoNotRefuseKernelsThatDoNotNeedThem) {
  scratchFile("own.h", "#include <windows.h>\n");
  const Recording recording =
      runSource(std::string("#include <cudnn_absent.h>\n#include \"../../course/book.h\"\n#include \"own.h\"\n"
                            "#include \"/no/such/place.h\"\n") +
                    kSevens,
                {.device = device(), .grid = "1", .block = "32"});
  EXPECT_THAT(valuesOf(recording, "out"), ::testing::Each(7));
  EXPECT_EQ(standingOf(recording), Standing::Clean);
  EXPECT_EQ(std::ranges::count(recording.findings, FindingKind::CompilerWarning, &Finding::kind), 4);
}

TEST_P(MissingHeaders, DoNotRefuseAProgramThatDoesNotNeedThem) {
  const Recording recording =
      runSource(programWith("<cufft_absent.h>", "printf(\"%d\", result);"), {.device = device()});
  EXPECT_EQ(recording.program().standardOutput, "7");
  EXPECT_EQ(standingOf(recording), Standing::Clean);
  EXPECT_EQ(recording.findings.at(0).message(),
            "Line 1: warpwalk has no cufft_absent.h, and the code compiles without it.");
}

TEST(MissingHeader, DoesNotHideAMistakeInHostCode) {
  const auto errorWith = [](const std::string& header, const std::string& more) {
    return errorOf({.target = scratchFile("own.cu", programWith(header, more))});
  };
  EXPECT_THAT(errorWith("\"course.h\"", "int a = 1 return a;"), HasSubstr("own.cu(8): error: expected a \";\""));
  EXPECT_THAT(errorWith("\"course.h\"", "return resullt;"), HasSubstr("\"resullt\" is undefined"));
  EXPECT_THAT(errorWith("<cufft_absent.h>", "return total;"), HasSubstr("\"total\" is undefined"));
}

TEST(MissingHeader, IsUsedOnceItIsThere) {
  const std::string source = scratchFile("later/k.cu", programWith("\"course.h\"", "report(result);"));
  EXPECT_THAT(run({.target = source}).setAside.value().reason, HasSubstr("course.h"));
  scratchFile("later/course.h", "#include <stdio.h>\nvoid report(int x) { printf(\"got %d\", x); }\n");
  EXPECT_EQ(run({.target = source}).program().standardOutput, "got 7");
}

TEST(MissingHeader, IsNamedWhereAKernelNeedsIt) {
  const std::string text = "#include \"sizes.h\"\n__global__ void k(int* out) { out[threadIdx.x] = WIDTH; }\n";
  EXPECT_THAT(errorOf({.target = scratchFile("needs.cu", text)}),
              ::testing::AllOf(HasSubstr("\"WIDTH\" is undefined"), HasSubstr("cannot find sizes.h")));
}

}  // namespace
}  // namespace warpwalk::test
