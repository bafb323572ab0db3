// Usage: record_conformance FILE. Runs every form on the GPU, from PTX that warpwalk has not touched.
#include "base/error.hpp"
#include "base/files.hpp"
#include "conformance/forms.hpp"
#include "gpu/gpu_device.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): an error should end it
  using namespace warpwalk;
  if (argc != 2) fail("usage: record_conformance FILE");
  gpu::GpuDevice device;
  test::FormResults results;
  for (const test::Form& form : test::readForms()) {
    test::FormRun run(form);
    device.runPlain({run.ptx, run.launch, run.buffers, run.symbols}, run.memory, {});
    results[form.text] = run.results();
  }
  writeFile(argv[1], test::encodeResults(results));
  fmt::print("Recorded {} forms on the {}.\n", results.size(), device.card().name);
}
