#include "compile/toolkit_compiler.hpp"
#include "source/diagnostics.hpp"
#include "support/support.hpp"
#include "web/compiling/job_compiler.hpp"
#include "web/server/rate_limit.hpp"

namespace warpwalk::test {
namespace {

/// Runs a request as a page of a class's server does, but for the network and the sandbox.
Recording runAsInAClass(const Request& request) {
  compile::NvrtcCompiler servers;
  web::JobCompiler pages(
      [&](const web::CompileJob& job) { return answerTo(web::CompileJob::decoded(job.encoded()), servers); });
  engine::Devices devices([]() -> std::unique_ptr<warpwalk::Gpu> { fail("there is none"); });
  return engine::Engine(pages, devices).run(request, engine::Engine::Keep::Findings);
}

TEST(ClassCompiler, GivesWhatTheLocalOneDoes) {
  scratchFile("class/inc/five.h", "// caf\xe9\n__device__ int five() { int unused; return 5; }\n");
  const Request request{
      .target =
          scratchFile("class/src/k.cu", "#include <five.h>\n__global__ void k(int* a) { a[threadIdx.x] = five(); }\n"),
      .grid = "1",
      .block = "2",
      .includeFolders = {scratchFolder() / "class/inc"},
      .card = "A100"};
  const Recording remote = runAsInAClass(request);
  const Recording local = run(request);
  EXPECT_THAT(valuesOf(remote, "a"), ElementsAre(5, 5));
  EXPECT_EQ(remote.sources.at(1).text, local.sources.at(1).text);
  EXPECT_EQ(remote.findings.at(0).message(), local.findings.at(0).message());
  EXPECT_EQ(remote.launches[0].onCard->resources.registers, local.launches[0].onCard->resources.registers);
}

TEST(ClassCompiler, SetsHostCodeAsideAndSaysSo) {
  for (const char* host : {"int main() { k<<<1, 2>>>(nullptr); }", "void report() { printf(\"done\"); }"}) {
    const std::string text =
        fmt::format("#include <iostream>\n__global__ void k(int* a) {{ a[threadIdx.x] = 5; }}\n{}\n", host);
    const Recording recording = runAsInAClass({.target = scratchFile("host.cu", text), .grid = "1", .block = "2"});
    EXPECT_THAT(valuesOf(recording, "a"), ElementsAre(5, 5));
    ASSERT_TRUE(recording.setAside);
    EXPECT_EQ(recording.setAside->reason, "a browser runs only kernels");
  }
}

TEST(ClassCompiler, HasTheToolkitsLibraries) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"cooperative_groups.h", "a[0] = cooperative_groups::this_thread_block().size() + 4;"},
      {"mma.h", "nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> c; a[0] = c.num_elements - 3;"},
      {"algorithm", "a[0] = std::min<std::int64_t>(std::sqrt(25.0F), std::numeric_limits<int>::max());"}};
  for (const auto& [header, body] : cases) {
    const std::string text = fmt::format("#include <{}>\n__global__ void k(int* a) {{ {} }}\n", header, body);
    EXPECT_THAT(valuesOf(runAsInAClass({.target = scratchFile("library.cu", text), .grid = "1", .block = "1"}), "a"),
                ElementsAre(5));
  }
}

TEST(ClassCompiler, AMistakeKeepsItsLine) {
  try {
    runAsInAClass({.target = scratchFile("typo.cu", "\n__global__ void k(int* a) { a[0] = b; }\n")});
    FAIL() << "it compiled";
  } catch (const source::CompileError& error) {
    EXPECT_EQ(error.diagnostics().at(0).line, 2U);
    EXPECT_EQ(error.diagnostics().at(0).undefinedName, "b");
  }
}

TEST(ClassCompiler, AHeaderIsNeverWrittenOutsideTheJobsFolder) {
  compile::NvrtcCompiler compiler;
  const std::string outside = scratchFolder() / "outside.h";
  const web::CompileJob job{.name = "k.cu", .headers = {{outside, ""}}};
  EXPECT_THAT([&] { kernelsIn(answerTo(job, compiler), job); }, ::testing::ThrowsMessage<Error>(HasSubstr("too far")));
  EXPECT_FALSE(std::filesystem::exists(outside));
}

TEST(RateLimit, AdmitsABurstAndThenItsRate) {
  web::RateLimit limit(3, 2);
  const auto start = web::RateLimit::Clock::now();
  for (int request = 0; request < 3; ++request) EXPECT_TRUE(limit.admits("a", start));
  EXPECT_FALSE(limit.admits("a", start));
  EXPECT_TRUE(limit.admits("b", start));
  EXPECT_TRUE(limit.admits("a", start + std::chrono::milliseconds(500)));
  EXPECT_FALSE(limit.admits("a", start + std::chrono::milliseconds(900)));
}

}  // namespace
}  // namespace warpwalk::test
