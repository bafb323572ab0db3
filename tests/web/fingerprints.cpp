// Writes a digest of what each conformance form and each lesson gives. It is built natively and as WebAssembly, and
// same_results.test.ts compares the two. Its arguments are the folder of a site, from which the lessons get their
// PTX, warpwalk's data folder, and the file to write.
#include "base/codecs.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "conformance/cooperation_forms.hpp"
#include "conformance/matrix_forms.hpp"
#include "engine/engine.hpp"
#include "lesson/catalogue.hpp"
#include "ptx/lower.hpp"
#include "replay/narration.hpp"
#include "trace/file/recording_file.hpp"
#include "web/compiling/job_compiler.hpp"

namespace warpwalk::test {
namespace {

std::string printed;

template <class Run>
void printForm(const std::string& name, Run run) {
  run.launch.program = ptx::lower(run.module, "form");
  EventFan nobody({});
  cpu::CpuDevice().run(run.launch, MemoryMap(run.launch, run.buffers), run.memory, {}, nobody);

  const std::vector<uint64_t> results = run.results();
  printed += fmt::format("form {}: {}\n", name,
                         web::digestOf({reinterpret_cast<const char*>(results.data()), 8 * results.size()}));
}

/// Prints the digest of a whole recording, and of the sentences of each launch's first steps.
void printRun(engine::Engine& engine, const protocol::Request& request) {
  constexpr size_t kHeaderBytes = 12;
  constexpr uint32_t kMostSteps = 60;
  const auto recording = std::make_shared<Recording>(engine.run(request, engine::Engine::Keep::Events));
  const std::string document = decompressed(encodeRecording(*recording).substr(kHeaderBytes), kGiB).value();

  std::string sentences;
  for (uint32_t launch = 0; launch < recording->launches.size(); ++launch) {
    const replay::Replay replay(recording, launch);
    for (uint32_t step = 0; step <= std::min(replay.timeline().lastStep(), kMostSteps); ++step) {
      sentences += replay::describeStep(replay, step);
    }
  }
  printed +=
      fmt::format("lesson {} {} {}: {} {}\n", request.target, request.variant.value_or(""),
                  request.schedule.value_or(Schedule{}).text(), web::digestOf(document), web::digestOf(sentences));
}

void printLessons(const std::filesystem::path& site) {
  std::map<std::string, web::Files> packs;
  web::JobCompiler compiler([&](const web::CompileJob& job) {
    if (!packs.contains(job.packPath())) packs[job.packPath()] = web::filesIn(readFile(site / job.packPath()));
    return packs[job.packPath()].at(web::digestOf(job.encoded()));
  });
  engine::Devices devices([]() -> std::unique_ptr<Gpu> { fail("it is not wanted"); });
  engine::Engine engine(compiler, devices);

  for (const lesson::Lesson& lesson : lesson::listLessons()) {
    // A page does not run these, but plays recordings of them.
    if (lesson.file.program) continue;
    printRun(engine, {.target = lesson.id, .wantsOccupancy = true});
    printRun(engine, {.target = lesson.id, .schedule = Schedule{Schedule::Order::Random, 7}});
    for (const std::string& variant : lesson.file.variants) printRun(engine, {.target = lesson.id, .variant = variant});
  }
}

}  // namespace
}  // namespace warpwalk::test

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): a crash fails the test
  using namespace warpwalk::test;
  if (argc != 4) return 2;

  setenv("WARPWALK_DATA", argv[2], 1);

  for (const Form& form : readForms()) printForm(form.text, FormRun(form));
  for (const std::string& form : matrixForms()) printForm(form, MatrixRun(form));
  for (const std::string& form : cooperationForms()) printForm(form, CooperationRun(form));
  printLessons(argv[1]);
  warpwalk::writeFile(argv[3], printed);
}
