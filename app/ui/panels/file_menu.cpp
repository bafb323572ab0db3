#include "base/platform.hpp"
#include "source/signature.hpp"
#include "ui/panels/panels.hpp"
#include "ui/storage/saved_state.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

/// Adds an item for each buffer that the shown launch changes.
void addResultItems(std::vector<MenuItem>& items, const replay::Replay& replay, Dialogs& dialogs) {
  constexpr size_t kMostResults = 4;
  const size_t most = items.size() + kMostResults;
  for (uint32_t index = 0; index < replay.buffers().size() && items.size() < most; ++index) {
    const Array& buffer = replay.buffers()[index];
    const auto touches = replay.memory().touchesOf(replay::ArrayKey::of(buffer.space, index));
    const auto writes = [](const replay::Touch& touch) { return touch.kind != AccessKind::Read; };
    if (buffer.hidden || (!replay.recording().roleOf(index).output && std::ranges::none_of(touches, writes))) continue;
    items.push_back({.label = "Save the values of " + buffer.name, .note = ".png or .npy", .action = [&dialogs, index] {
                       dialogs.saveBuffer(index);
                     }});
  }
}

std::vector<MenuItem> fileItems(Surface& surface, Session& session, Dialogs& dialogs) {
  std::vector<MenuItem> items{
      {.label = "Open", .note = "Ctrl+O, or drop a file", .action = [&] { dialogs.open(); }},
      {.label = "Paste a kernel", .note = "Ctrl+V", .action = [&] { pasteKernel(surface, session.navigator); }}};
  if (!session.target.isRecording()) {
    items.push_back({.label = "Save", .note = "Ctrl+S", .action = [&] { dialogs.save(); }});
    items.push_back({.label = "Save as", .note = "Ctrl+Shift+S", .action = [&] { dialogs.saveAs(); }});
  }
  if (!session.target.isRecording() && !session.runs.isProgram()) {
    items.push_back({.label = "Save as a launch file", .action = [&] { dialogs.saveLaunch(); }});
  }
  items.push_back({.label = kInBrowser ? "Export a picture" : "Export a picture, a GIF or a page",
                   .note = "Ctrl+E",
                   .action = [&] { dialogs.exportView(); }});
  const replay::Replay* replay = session.walk.replay();
  if (replay != nullptr && replay->record().isKept()) addResultItems(items, *replay, dialogs);
  if (session.document.edited()) {
    items.push_back({.label = "Take back my edits", .action = [&] { session.document.revert(); }});
  }
  items.push_back(
      {.label = "Save my progress and answers", .note = "Open loads them", .action = [&] { dialogs.saveProgress(); }});
  items.insert(items.end(), dialogs.hostsFileItems.begin(), dialogs.hostsFileItems.end());

  const std::vector<Draft> drafts = abandonedDrafts();
  if (!drafts.empty()) items.push_back({.label = "EDITS THAT WERE NOT SAVED", .heading = true});
  for (const Draft& draft : drafts) {
    // Every cell of a notebook has the same name, so the kernel tells them apart.
    const std::vector<source::Signature> kernels = source::kernelsIn(draft.text);
    items.push_back({.label = "Edits to " + draft.name(),
                     .note = kernels.empty() ? "" : kernels[0].name,
                     .action = [&session, draft] { session.navigator.offeredDraft = draft; }});
  }

  const std::vector<std::string> recent = recentFiles();
  if (!recent.empty()) items.push_back({.label = "RECENT", .heading = true});
  for (const std::filesystem::path path : recent) {
    const auto open = [&session, path] { session.open(path); };
    items.push_back({.label = path.filename(), .note = path.parent_path().filename(), .action = open});
  }
  return items;
}

}  // namespace

void drawFileMenu(const Canvas& canvas, Session& session, Dialogs& dialogs, Rect button) {
  if (canvas.button(button, "File")) openMenu(canvas, "file");
  drawMenu(canvas, "file", button, [&] { return Menu{fileItems(canvas.surface(), session, dialogs)}; });
}

void pasteKernel(Surface& surface, Navigator& navigator) {
  // The clipboard may hold anything that the user copied last, so only what looks like CUDA is taken.
  const std::string text = surface.clipboard();
  const auto mentions = [&](const char* word) { return text.find(word) != std::string::npos; };
  const bool isCuda = mentions("__global") || mentions("__device") || mentions("threadIdx");
  navigator.paste(isCuda ? text : "");
}

}  // namespace warpwalk::ui
