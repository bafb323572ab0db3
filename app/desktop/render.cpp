#include "desktop/render.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "desktop/exporter.hpp"
#include "desktop/graphics_host.hpp"
#include "desktop/playlist_export.hpp"
#include "protocol/worker_backend.hpp"
#include "ui/panels/shown_job.hpp"

namespace warpwalk::ui {
namespace {

/// Whether the timeline is the picture to draw if the user asks for none. A mistake inside a kernel needs its threads.
bool opensOnTimeline(const Walk& walk) {
  if (!walk.hasTimeline()) return false;
  const Finding* error = walk.recording()->firstError();
  return error == nullptr || error->launch == kNone || !error->timelineItems.empty();
}

}  // namespace

void render(const protocol::WindowJob& job) {
  const ExportRequest wish{*job.output, {real(job.width), real(job.height)}, true};
  ImGuiSurface surface;
  std::optional<GraphicsHost> host;
  if (wish.format() != ExportFormat::Svg) host.emplace(surface, GraphicsHost::Kind::Offscreen);

  Session session(job, protocol::makeWorkerBackend, [] {}, {.readsStandardInput = true});
  while (session.runs.running()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    session.update(0);
  }

  const bool coversPlaylist = session.player.playlist && job.stop == 0;
  if (session.runs.failure.happened() && !coversPlaylist) throw Error(session.runs.failure.message());
  if (!session.navigator.complaint.empty() && !coversPlaylist) throw Error(session.navigator.complaint);
  if (isOfProgram(job.view) && !session.runs.isProgram()) fail("--view {} is for a whole program", nameOf(job.view));
  if (!session.runs.selectionError().empty()) throw Error(session.runs.selectionError());

  MainWindow window(session, {.light = job.theme == protocol::ThemeChoice::Light});
  window.presenting = job.presents;
  if (!session.player.playlist) {
    if (job.prefersTimeline && opensOnTimeline(session.walk)) session.walk.goTo({.view = lesson::ViewKind::Timeline});
    requireShown(job, session, window.stage());
    if (job.stop != 0) window.guide().goToStop(job.stop - 1);
  }

  // The stop's own run comes first, since an animation is of its steps.
  window.drawStill(surface, wish.pixels, 1);
  while (session.runs.running()) window.drawStill(surface, wish.pixels, 1);

  const bool printsProgress = isatty(STDERR_FILENO) != 0 && (wish.hasSteps() || coversPlaylist);
  const auto showProgress = [&](float share) {
    if (printsProgress) fmt::print(stderr, "\rRendering: {:.0f}%", 100 * share);
    return true;
  };
  const ExportHost exportHost{surface, GraphicsHost::capture, showProgress};
  const std::string remark = coversPlaylist ? exportPlaylist(wish, window, session, exportHost).value()
                                            : exportTo(wish, job.step, window, session, exportHost).value();
  if (printsProgress) fmt::print(stderr, "\rRendering: done\n");
  if (!remark.empty()) fmt::print(stderr, "{}\n", remark);
}

}  // namespace warpwalk::ui
