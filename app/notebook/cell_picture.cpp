#include "notebook/cell_picture.hpp"

#include <thread>

#include "base/error.hpp"
#include "base/text.hpp"
#include "notebook/pixel_drawing.hpp"
#include "protocol/worker_backend.hpp"
#include "ui/panels/main_window.hpp"
#include "ui/panels/shown_job.hpp"
#include "ui/widgets/still_surface.hpp"
#include "web/page_request.hpp"

namespace warpwalk::notebook {
namespace {

/// About the size of the viewer in a notebook, with enough pixels for a fine screen.
constexpr float kPixelDensity = 1.5F;
constexpr ui::Point kPicturePixels{1080 * kPixelDensity, 620 * kPixelDensity};
constexpr float kPicturePixelsPerUnit = 0.85F * kPixelDensity;

/// Answers with the stored run. A worker does what else a view needs, but a picture never runs host code again.
class StoredRunBackend final : public protocol::MessageBackend {
 public:
  explicit StoredRunBackend(StoredRun run) : run_(std::move(run)) {}

  std::optional<protocol::Outcome> run(const protocol::Request& request, const protocol::GiveUp& giveUp,
                                       Console* console) override {
    return MessageBackend::run(web::asPageSendsIt(request, web::Hosting::Notebook), giveUp, console);
  }

  std::vector<protocol::Message> exchange(const protocol::Message& job, const protocol::GiveUp& giveUp,
                                          Console* console) override {
    if (run_.answers(job)) return run_.replies();
    if (job.kind == protocol::MessageKind::RunProgram) return {};
    return worker_.exchange(job, giveUp, console);
  }

 private:
  StoredRun run_;
  protocol::WorkerBackend worker_;
};

void waitUntilIdle(ui::Session& session) {
  for (; session.busy(); session.update(0)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

/// The run is still worth showing if an option names a thread or a step that it lacks.
void sayWhatIsNotShown(const protocol::WindowJob& job, const ui::Session& session, const ui::MainWindow& window) {
  if (session.runs.failure.happened()) return;
  try {
    if (!session.runs.selectionError().empty()) throw Error(session.runs.selectionError());
    ui::requireShown(job, session, window.stage());
  } catch (const Error& error) {
    fmt::print("warpwalk: {}\n", printable(error.what()));
  }
}

}  // namespace

std::string pictureOf(const StoredRun& run) {
  const protocol::WindowJob job = run.pictured();
  ui::Session session(job, [&] { return std::make_unique<StoredRunBackend>(run); }, [] {}, {});
  ui::MainWindow window(session, {.light = job.theme != protocol::ThemeChoice::Dark});
  window.pixelsPerUnit = kPicturePixelsPerUnit;
  window.presenting = job.presents;
  waitUntilIdle(session);
  sayWhatIsNotShown(job, session, window);
  if (job.stop != 0 && job.stop <= session.target.file().tour.size()) window.guide().goToStop(job.stop - 1);

  // Panels learn their sizes in one frame, and scroll in the next.
  constexpr int kFramesAtRest = 3;
  PixelDrawing drawing;
  ui::StillSurface surface(drawing, drawing.measurer());
  for (int quietFrames = 0; quietFrames < kFramesAtRest;) {
    waitUntilIdle(session);
    window.drawStill(surface, kPicturePixels, 1);
    quietFrames = window.unfinished() ? 0 : quietFrames + 1;
  }
  return exporting::smallPngOf(drawing.finish());
}

}  // namespace warpwalk::notebook
