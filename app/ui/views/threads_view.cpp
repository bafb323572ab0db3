#include <utility>

#include "replay/addressing.hpp"
#include "replay/captions.hpp"
#include "ui/views/close_up.hpp"
#include "ui/views/distance_choice.hpp"
#include "ui/views/finding_strip.hpp"
#include "ui/views/scene_picture.hpp"
#include "ui/views/view_list.hpp"
#include "ui/widgets/menus.hpp"

namespace warpwalk::ui {
namespace {

constexpr float kNarrowestVariableChoice = 170;
constexpr float kWidestVariableChoice = 284;
constexpr float kGlideSeconds = 0.35F;

void drawColourChoice(Frame& frame, Rect rect) {
  static const std::vector<std::string> kNames{"by block", "by thread", "by loop pass", "by accesses", "by value"};
  const auto current = static_cast<size_t>(frame.walk.colouring);
  if (const auto picked = drawChoice(frame.canvas, rect, "colour", "colour " + kNames[current], kNames, current)) {
    frame.walk.colouring = static_cast<Colouring>(*picked);
  }
}

/// Lets the user hide the launch's arrays, and bring them back.
void drawArrayChoice(Frame& frame, Rect rect) {
  Walk& walk = frame.walk;
  const auto list = [&] {
    const replay::Replay& replay = *walk.replay();
    Menu menu;
    for (const uint64_t range : replay.map().ranges()) {
      const Array& array = *replay.map().arrayInRange(range);
      if (array.hidden || array.space == Space::Parameter) continue;
      const auto toggle = [&walk, name = array.name] {
        if (walk.hiddenArrays.erase(name) == 0) walk.hiddenArrays.insert(name);
      };
      menu.items.push_back(
          {.label = (walk.hiddenArrays.contains(array.name) ? "Show " : "Hide ") + array.name, .action = toggle});
    }
    return menu;
  };
  const std::string label =
      walk.hiddenArrays.empty() ? "all arrays" : fmt::format("{} hidden", walk.hiddenArrays.size());
  drawChoice(frame.canvas, rect, "arrays", label, list, "Hide an array, to give the others its room");
}

/// Returns the rectangle that is `part` of the way from one to the other.
Rect rectBetween(Rect from, Rect to, float part) {
  return {std::lerp(from.x, to.x, part), std::lerp(from.y, to.y, part), std::lerp(from.width, to.width, part),
          std::lerp(from.height, to.height, part)};
}

/// Shows the threads and the arrays, and which thread reads or writes which cell in the step.
class ThreadsView final : public View {
 public:
  ThreadsView(const Target& target, RunControl& runs, const GuideLink& guide)
      : View({.kind = ViewKind::Threads,
              .title = "Threads and memory",
              .hint = "Who reads and writes what (1)",
              .digit = '1',
              .needs = ViewNeeds::Steps}),
        target_(target),
        guide_(guide),
        picture_(target, guide),
        closeUp_(target, runs) {}

  void draw(Frame& frame, const ViewRoom& room) override;
  void drawBesideTabs(Frame& frame, Rect row) override;
  void drawBesideLaunch(Frame& frame, Rect& row) override;
  void takeOwnKeys(const Input& input, Walk& walk) override;
  Camera* camera() override { return distance_ == Distance::Launch ? &picture_.camera : nullptr; }

  /// A first lesson shows nothing but this picture, and other views could give a prediction's answer away.
  [[nodiscard]] bool hidesTabs(const Walk& walk) const override {
    return View::hidesTabs(walk) || target_.file().simple || guide_.asking();
  }

 private:
  /// Returns the distance at which to draw, after working out the usual one for a new launch.
  Distance distanceFor(Walk& walk);
  void drawAt(Frame& frame, Rect room, Distance distance);
  /// Draws the picture at the walk's distance, and for a moment after a change, the way there from the one before.
  void drawPicture(Frame& frame, Rect room);

  const Target& target_;
  const GuideLink& guide_;

  ScenePicture picture_;
  CloseUp closeUp_;
  uint64_t distanceVersion_ = 0;          ///< The walk's version when the usual distance was worked out.
  Distance distance_ = Distance::Launch;  ///< The distance of the latest frame.
  Distance glidesFrom_ = Distance::Launch;
  float glide_ = 1;                       ///< How far the glide has come, from 0 to 1.
  std::vector<std::string> tileOptions_;  ///< What the tiles can show: each thread's action, or a variable.
  uint64_t tileOptionsVersion_ = 0;
};

Distance ThreadsView::distanceFor(Walk& walk) {
  // A prediction is answered by a click in the whole launch, and a close-up would give the answer away.
  const bool isNew = std::exchange(distanceVersion_, walk.version()) != walk.version();
  if (isNew) walk.usualDistance = distanceThatSuits(*walk.replay());
  const Distance distance = guide_.asking() || walk.study() == nullptr ? Distance::Launch : walk.distance();

  if (isNew || !walk.playback.animates) {
    glide_ = 1;
  } else if (distance != distance_) {
    glidesFrom_ = distance_;
    glide_ = 0;
  }
  return distance_ = distance;
}

void ThreadsView::drawAt(Frame& frame, Rect room, Distance distance) {
  if (distance == Distance::Launch) return picture_.draw(frame, room);
  closeUp_.draw(frame, room.inset(2, 0), distance == Distance::Warp ? CloseUp::Of::Warp : CloseUp::Of::Block);
}

void ThreadsView::drawPicture(Frame& frame, Rect room) {
  const Canvas& canvas = frame.canvas;
  const Distance distance = distanceFor(frame.walk);
  glide_ = std::min(glide_ + frame.seconds / kGlideSeconds, 1.0F);
  if (glide_ == 1) {
    drawAt(frame, room, distance);
    const float wheel = canvas.input().mouse.wheel;
    const bool turnsWheel = wheel != 0 && canvas.pointer() && room.contains(*canvas.pointer());
    if (turnsWheel && distance != Distance::Launch) changeDistance(frame.walk, wheel > 0 ? 1 : -1);

    const bool opensBlock = distance == Distance::Launch && canvas.input().mouse.doublePressed && !guide_.asking();
    if (const auto block = picture_.pointedBlock(); block && opensBlock && frame.walk.study() != nullptr) {
      frame.walk.chosenDistance = Distance::Block;
      closeUp_.goToBlock(frame.walk, *block);
    }
    return;
  }

  // The closer picture opens out of its place in the farther one, or closes into it.
  const bool goesCloser = glidesFrom_ == Distance::Launch || distance == Distance::Warp;
  const Distance farther = goesCloser ? glidesFrom_ : distance;
  const ThreadId thread = frame.walk.latestThread();
  drawAt(frame, room, farther);
  const Rect place = farther == Distance::Launch ? picture_.rectOfBlock(thread.block)
                                                 : room.inset(room.width * 0.4F, room.height * 0.45F);

  const float eased = glide_ * glide_ * (3 - 2 * glide_);
  const Rect opening = rectBetween(place, room, goesCloser ? eased : 1 - eased).intersection(room);
  canvas.clipped(opening, [&] {
    canvas.fill(opening, canvas.theme.panel);
    drawAt(frame, room, goesCloser ? distance : glidesFrom_);
  });
  canvas.outline(opening, canvas.theme.ofBlock(thread.block), kPanelRadius, 2);
  frame.unsettled = true;
}

void ThreadsView::draw(Frame& frame, const ViewRoom& room) {
  Rect body = room.body;
  if (frame.presenting) return drawPicture(frame, body.inset(-14, 0));
  if (frame.walk.shownFinding() != nullptr) drawFindingStrip(frame, body);

  const replay::Replay& replay = *frame.walk.replay();
  Rect legend = body.takeBottom(26, kTightGap);
  if (!target_.file().simple && !guide_.asking() && !frame.withoutMenus) {
    drawColourChoice(frame, legend.takeRight(168, kControlGap));
    if (!frame.canvas.isExport() || !frame.walk.hiddenArrays.empty()) {
      drawArrayChoice(frame, legend.takeRight(124, kControlGap));
    }
  }
  drawPicture(frame, body.inset(-10, 0));

  const bool reads = std::ranges::count(replay.program().sites, SiteKind::Load, &Site::kind) != 0;
  const bool outOfBounds = replay.recording().has(FindingKind::OutOfBounds) && !guide_.asking();
  paintLegend(frame.canvas, legend, distance_ == Distance::Launch ? picture_.palette() : closeUp_.palette(), reads,
              outOfBounds);
}

void ThreadsView::drawBesideLaunch(Frame& frame, Rect& row) {
  if (guide_.asking() || !frame.walk.replay()->record().isKept()) return;
  distanceFor(frame.walk);
  drawDistanceChoice(frame, row);
}

void ThreadsView::takeOwnKeys(const Input& input, Walk& walk) {
  if (walk.study() == nullptr || guide_.asking()) return;
  takeDistanceKeys(input, walk);
  if (distance_ == Distance::Launch) return;

  closeUp_.takeKeys(input, walk, distance_ == Distance::Warp ? CloseUp::Of::Warp : CloseUp::Of::Block);
  if (input.pressedAfresh(Key::Up)) changeDistance(walk, 1);
  if (input.pressedAfresh(Key::Down)) changeDistance(walk, -1);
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
  return std::make_unique<ThreadsView>(parts.target, parts.runs, parts.guide);
}

}  // namespace warpwalk::ui
