#include "web/client/reading.hpp"

#include <nlohmann/json.hpp>

#include "trace/verdict.hpp"

namespace warpwalk::web {
namespace {

using nlohmann::json;

constexpr size_t kMostControls = 400;

std::string verdictOf(const ui::Session& session) {
  if (session.runs.running()) return "Running";
  if (session.runs.failure.happened()) return "This could not run. " + session.runs.failure.message();
  if (session.runs.awaitsRun()) return "The program runs when you ask";
  const Recording* recording = session.walk.recording();
  return recording != nullptr ? fmt::format("{}. {}.", headlineOf(*recording), deviceText(*recording)) : "";
}

json findingsOf(const Recording& recording) {
  json findings = json::array();
  for (const Finding& finding : recording.findings) findings.push_back(finding.message() + ' ' + finding.hint);
  return findings;
}

/// The source and the findings are read whole, and not as far as they are in view.
json panelsOf(const ui::PlaylistPlayer& player, const CanvasSurface& surface) {
  json panels = json::array();
  if (player.hasStops()) {
    panels.push_back(
        {{"name", "caption"}, {"text", player.playlist->stops()[player.playlist->current].text}, {"isPopup", false}});
  }
  for (const CanvasSurface::Area& area : surface.areas()) {
    if (area.text.empty() || area.name == "source" || area.name == "findings" || area.name == "tooltip") continue;
    panels.push_back({{"name", area.name}, {"text", area.text}, {"isPopup", area.layer != 0}});
  }
  return panels;
}

json controlsOf(const CanvasSurface& surface) {
  json controls = json::array();
  const ui::Lens toPixels{{surface.scale(), surface.scale()}};
  std::vector<CanvasSurface::Control> all = surface.controls();
  for (const CanvasSurface::Area& area : surface.areas()) {
    if (area.name == "source") all.push_back({"Edit the source", area.rect, area.layer});
  }

  for (const CanvasSurface::Control& control : all) {
    if (control.layer != surface.activeLayer() || controls.size() == kMostControls) continue;
    const ui::Rect box = toPixels(control.rect);
    controls.push_back({{"name", control.name}, {"box", {box.x, box.y, box.width, box.height}}});
  }
  return controls;
}

}  // namespace

std::string readingOf(ui::Session& session, ui::MainWindow& window, const CanvasSurface& surface) {
  ui::Walk& walk = session.comparison.leaderOf(session.walk);
  const bool showsRun = walk.recording() != nullptr && !session.runs.failure.happened() && !window.guide().asking();
  const bool showsStep = showsRun && walk.replay() != nullptr && !session.runs.showsProgram();

  std::string source = session.document.buffer.text();
  if (session.target.isRecording()) {
    source = showsRun && !walk.recording()->sources.empty() ? walk.recording()->sources[0].text : "";
  }

  const json reading{{"title", window.title()},
                     {"isBusy", session.busy()},
                     {"sentence", showsStep ? walk.sentence() : ""},
                     {"verdict", window.guide().asking() ? "" : verdictOf(session)},
                     {"findings", showsRun ? findingsOf(*session.walk.recording()) : json::array()},
                     {"source", source},
                     {"panels", panelsOf(session.player, surface)},
                     {"controls", controlsOf(surface)}};
  return reading.dump(-1, ' ', false, json::error_handler_t::replace);
}

}  // namespace warpwalk::web
