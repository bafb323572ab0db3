// Usage: record_cooperation_conformance FILE. Runs every cooperation form on the GPU, from PTX that warpwalk has not
// touched.
#include "base/error.hpp"
#include "base/files.hpp"
#include "conformance/cooperation_forms.hpp"
#include "gpu/gpu_device.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): an error should end it
  using namespace warpwalk;
  if (argc != 2) fail("usage: record_cooperation_conformance FILE");
  gpu::GpuDevice device;
  test::FormResults results;
  for (const std::string& form : test::cooperationForms()) {
    test::CooperationRun run(form);
    device.runPlain({run.ptx, run.launch, run.buffers, run.symbols}, run.memory, {});
    results[form] = run.results();
  }
  writeFile(argv[1], test::encodeResults(results));
  fmt::print("Recorded {} forms on the {}.\n", results.size(), device.card().name);
}
