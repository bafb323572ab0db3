#include "ui/views/close_up.hpp"
#include "ui/views/distance_choice.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

constexpr const char* kNoRounds =
    "this block does not rework an array between barriers, or a register between shuffles";

bool hasRounds(const Walk& walk) { return walk.study() != nullptr && walk.study()->rounds.has_value(); }

/// Shows an array once for each round of a reduction, a scan or a sort.
class RoundsView final : public View {
 public:
  RoundsView(const Target& target, RunControl& runs)
      : View({.kind = ViewKind::Rounds,
              .title = "Rounds",
              .hint = "The array after each round, and what flows between them (6)",
              .panel = lesson::Panel::Tree,
              .digit = '6',
              .needs = ViewNeeds::Steps}),
        closeUp_(target, runs) {}

  void draw(Frame& frame, const ViewRoom& room) override {
    if (!hasRounds(frame.walk)) {
      return frame.canvas.notice(room.body, fmt::format("There are no rounds: {}.", kNoRounds));
    }
    Rect body = room.body.inset(-8, 0);
    body.takeBottom(kTightGap);
    closeUp_.draw(frame, body, CloseUp::Of::Rounds);
  }

  [[nodiscard]] bool isOffered(const Walk& walk) const override {
    return walk.view == ViewKind::Rounds || hasRounds(walk);
  }
  void drawBesideLaunch(Frame& frame, Rect& row) override { drawDistanceChoice(frame, row); }

  void takeOwnKeys(const Input& input, Walk& walk) override {
    if (!hasRounds(walk)) return;
    closeUp_.takeKeys(input, walk, CloseUp::Of::Rounds);
    takeDistanceKeys(input, walk);
  }

  void requireRenderable(const protocol::WindowJob& /*job*/, const Walk& walk) const override {
    if (!hasRounds(walk)) fail("there are no rounds: {}", kNoRounds);
  }

 private:
  CloseUp closeUp_;
};

}  // namespace

std::unique_ptr<View> makeRoundsView(const ViewParts& parts) {
  return std::make_unique<RoundsView>(parts.target, parts.runs);
}

}  // namespace warpwalk::ui
