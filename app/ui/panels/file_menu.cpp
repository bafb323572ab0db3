
#include "ui/panels/panels.hpp"
#include "ui/storage/saved_state.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

std::vector<MenuItem> fileItems(Surface& surface, Session& session, Dialogs& dialogs) {
  std::vector<MenuItem> items{
      {.label = "Open", .note = "Ctrl+O, or drop a file", .action = [&] { dialogs.open(); }},
      {.label = "Paste a kernel", .note = "Ctrl+V", .action = [&] { pasteKernel(surface, session); }}};
  if (!session.target.isRecording()) {
    items.push_back({.label = "Save", .note = "Ctrl+S", .action = [&] { dialogs.save(); }});
    items.push_back({.label = "Save as", .note = "Ctrl+Shift+S", .action = [&] { dialogs.saveAs(); }});
  }
  if (!session.target.isRecording() && !session.runs.isProgram()) {
    items.push_back({.label = "Save as a launch file", .action = [&] { dialogs.saveLaunch(); }});
  }
  items.push_back(
      {.label = "Export a picture, a GIF or a page", .note = "Ctrl+E", .action = [&] { dialogs.exportView(); }});
  if (session.document.edited()) {
    items.push_back({.label = "Take back my edits", .action = [&] { session.document.revert(); }});
  }

  const std::vector<Draft> drafts = abandonedDrafts();
  if (!drafts.empty()) items.push_back({.label = "EDITS THAT WERE NOT SAVED", .heading = true});
  for (const Draft& draft : drafts) {
    items.push_back(
        {.label = "Edits to " + draft.name(), .action = [&session, draft] { session.navigator.offeredDraft = draft; }});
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

void drawFileMenu(Frame& frame, Dialogs& dialogs, Rect button) {
  if (frame.canvas.button(button, "File")) openMenu(frame.canvas, "file");
  drawMenu(frame.canvas, "file", button,
           [&] { return Menu{fileItems(frame.canvas.surface(), frame.session, dialogs)}; });
}

void pasteKernel(Surface& surface, Session& session) {
  const std::string text = surface.clipboard();
  // Whatever else was copied last is not meant.
  const bool code =
      text.find("__global") != text.npos || text.find("__device") != text.npos || text.find("threadIdx") != text.npos;
  session.navigator.paste(code ? text : "");
}

}  // namespace warpwalk::ui
