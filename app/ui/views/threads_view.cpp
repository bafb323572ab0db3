#include "replay/captions.hpp"
#include "ui/views/finding_strip.hpp"
#include "ui/views/scene_picture.hpp"
#include "ui/views/view_list.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kNarrowestVariableChoice = 170;
constexpr float kWidestVariableChoice = 284;

void drawColourChoice(Frame& frame, Rect rect) {
  static const std::vector<std::string> kNames{"by block", "by thread", "by loop pass", "by accesses", "by value"};
  const auto current = static_cast<size_t>(frame.walk.colouring);
  if (const auto picked = drawChoice(frame.canvas, rect, "colour", "colour " + kNames[current], kNames, current)) {
    frame.walk.colouring = static_cast<Colouring>(*picked);
  }
}

/// Shows the threads and the arrays, and which thread reads or writes which cell in the step.
class ThreadsView final : public View {
 public:
  ThreadsView(const Target& target, const GuideLink& guide)
      : View({.kind = ViewKind::Threads,
              .title = "Threads and memory",
              .hint = "Who reads and writes what (1)",
              .digit = '1',
              .needs = ViewNeeds::Steps}),
        target_(target),
        guide_(guide),
        picture_(target, guide) {}

  void draw(Frame& frame, const ViewRoom& room) override;
  void drawBesideTabs(Frame& frame, Rect row) override;
  Camera* camera() override { return &picture_.camera; }

  /// A first lesson shows nothing but this picture, and other views could give a prediction's answer away.
  [[nodiscard]] bool hidesTabs(const Walk& walk) const override {
    return View::hidesTabs(walk) || target_.file().simple || guide_.asking();
  }

 private:
  const Target& target_;
  const GuideLink& guide_;

  ScenePicture picture_;
  std::vector<std::string> tileOptions_;  ///< What the tiles can show: each thread's action, or a variable.
  uint64_t tileOptionsVersion_ = 0;
};

void ThreadsView::draw(Frame& frame, const ViewRoom& room) {
  Rect body = room.body;
  if (frame.presenting) return picture_.draw(frame, body.inset(-14, 0));
  if (frame.walk.shownFinding() != nullptr) drawFindingStrip(frame, body);

  const replay::Replay& replay = *frame.walk.replay();
  Rect legend = body.takeBottom(26, kLineGap);
  if (!target_.file().simple && !guide_.asking() && !frame.inPage) {
    drawColourChoice(frame, legend.takeRight(168, kControlGap));
  }
  picture_.draw(frame, body.inset(-10, 0));

  const bool reads = std::ranges::count(replay.program().sites, SiteKind::Load, &Site::kind) != 0;
  const bool outOfBounds = replay.recording().has(FindingKind::OutOfBounds) && !guide_.asking();
  paintLegend(frame.canvas, legend, picture_.palette(), reads, outOfBounds);
}

void ThreadsView::drawBesideTabs(Frame& frame, Rect row) {
  if (row.width <= kNarrowestVariableChoice) return;
  if (tileOptions_.empty() || tileOptionsVersion_ != frame.walk.version()) {
    tileOptionsVersion_ = frame.walk.version();
    tileOptions_ = replay::variableNames(*frame.walk.replay());
    tileOptions_.insert(tileOptions_.begin(), "what they do");
  }

  // An edit may have removed the variable that was shown.
  std::string& variable = frame.walk.tileVariable;
  const size_t current = variable.empty() ? 0 : std::ranges::find(tileOptions_, variable) - tileOptions_.begin();
  if (current == tileOptions_.size()) variable.clear();

  const Rect rect = row.takeRight(std::min(row.width, kWidestVariableChoice));
  const std::string label = "threads show " + (variable.empty() ? tileOptions_[0] : variable);
  if (const auto picked = drawChoice(frame.canvas, rect, "tiles", label, tileOptions_, current)) {
    variable = *picked == 0 ? "" : tileOptions_[*picked];
  }
}

}  // namespace

std::unique_ptr<View> makeThreadsView(const ViewParts& parts) {
  return std::make_unique<ThreadsView>(parts.target, parts.guide);
}

}  // namespace warpwalk::ui
