// The dialogs that take a buffer's values from a file, and that save them to one.
#include "base/error.hpp"
#include "base/text.hpp"
#include "lesson/users_file.hpp"
#include "replay/pictures/image_shape.hpp"
#include "replay/pictures/saved_buffer.hpp"
#include "ui/panels/dialogs.hpp"
#include "ui/state/data_files.hpp"
#include "ui/storage/progress.hpp"

namespace warpwalk::ui {

void Dialogs::openFile(const std::filesystem::path& path) {
  constexpr size_t kMostButtons = 4;
  if (path.extension() == kProgressExtension) return loadProgress(path);
  if (!isDataFile(path)) return session_.open(path);

  std::vector<std::string> buffers;
  try {
    buffers = buffersForFile(session_, path);
  } catch (const Error& error) {
    return tell(path.filename().string() + " was not used", capitalised(error.what()) + ".");
  }
  if (buffers.size() == 1) return fillFromFile(session_, buffers[0], path);

  Question question{"Which buffer gets " + path.filename().string() + "?",
                    "The Arguments tab can give a file to any buffer."};
  buffers.resize(std::min(buffers.size(), kMostButtons));
  for (const std::string& buffer : buffers) {
    question.answers.push_back({buffer, [=, this] { fillFromFile(session_, buffer, path); }});
  }
  question.answers.push_back({"Cancel"});
  question_ = std::move(question);
}

void Dialogs::saveBuffer(uint32_t buffer) {
  // A run may replace the picture while the chooser is open, and it is what was shown that is saved.
  const auto shown = std::make_shared<const replay::Replay>(
      session_.walk.sharedRecording(), session_.walk.replay()->launchIndex(), replay::Replay::WithoutSteps{});
  const std::string name = shown->buffers()[buffer].name;
  const auto use = [=, this](const std::filesystem::path& path) {
    write({path}, [=, this] {
      const replay::SavedBuffer saved = replay::savedBuffer(*shown, name, path);
      lesson::saveUsersFile(path, saved.bytes);
      tell("Saved " + path.filename().string(), whereIs(path) + " " + saved.remark);
    });
  };

  std::vector<std::string> extensions{".npy", ".png"};
  if (replay::imagesOf(*shown).contains(buffer)) std::swap(extensions[0], extensions[1]);
  choose({.title = fmt::format("Save {} after this launch, as .png or .npy", name),
          .extensions = extensions,
          .name = name + extensions[0],
          .use = use});
}

}  // namespace warpwalk::ui
