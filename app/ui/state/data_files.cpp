#include "ui/state/data_files.hpp"

#include "arrayfile/array_file.hpp"
#include "base/error.hpp"
#include "replay/pictures/image_shape.hpp"

namespace warpwalk::ui {
namespace {

bool isTableFile(const std::filesystem::path& path) { return path.extension() == ".csv" || path.extension() == ".tsv"; }

}  // namespace

bool isDataFile(const std::filesystem::path& path) { return arrayfile::isArrayFile(path) || isTableFile(path); }

std::vector<std::string> buffersForFile(const Session& session, const std::filesystem::path& path) {
  const Recording* recording = session.walk.recording();
  if (session.target.isRecording()) fail("a recording cannot run again with other values. Open its source");
  if (recording == nullptr) fail("open a kernel first, and then give it the file");
  const KernelRun* run = recording->madeBuffers();
  if (run == nullptr) fail("a whole program makes its own buffers. Open one of its kernels alone to give it a file");

  const bool wantsImage = !isTableFile(path) && path.extension() != ".npy" && !recording->isProgram();
  const replay::Images images = wantsImage ? replay::imagesOf(*session.walk.replay()) : replay::Images{};
  std::vector<std::string> withValues;
  std::vector<std::string> inputs;
  std::vector<std::string> inputImages;
  for (uint32_t index = 0; index < run->buffers.size(); ++index) {
    const Array& buffer = run->buffers[index];
    const DefinedBytes& defined = run->memory.front()[index].defined;
    if (buffer.hidden || defined.empty() || !defined.has(0)) continue;
    withValues.push_back(buffer.name);
    if (run->roles[index].output) continue;
    inputs.push_back(buffer.name);
    if (images.contains(index)) inputImages.push_back(buffer.name);
  }

  // A kernel that works in place has only an output.
  for (const auto* names : {&inputImages, &inputs, &withValues}) {
    if (!names->empty()) return *names;
  }
  fail("this kernel reads no buffer");
}

void fillFromFile(Session& session, const std::string& buffer, const std::filesystem::path& path) {
  protocol::Request request = session.target.request;
  request.shapes.erase(buffer);
  request.settings[buffer] = "@" + absolute(path).string();
  session.runs.change(std::move(request));
}

}  // namespace warpwalk::ui
