#include <fmt/format.h>

#include "base/error.hpp"
#include "ui/scene/fragment_painter.hpp"
#include "ui/views/view_list.hpp"

namespace warpwalk::ui {
namespace {

bool usesTensorCores(const Walk& walk) {
  return walk.replay() != nullptr && std::ranges::any_of(walk.replay()->program().sites, &Site::isMatrixCollective);
}

/// Shows which lane holds which element at the latest matrix instruction of the latest thread's warp. Before and after
/// the launch, it shows the warp's first and its last product.
class FragmentsView final : public View {
 public:
  FragmentsView()
      : View({.kind = ViewKind::Fragments,
              .title = "Fragments",
              .hint = "Which lane holds which element of a tensor core's matrices",
              .needs = ViewNeeds::Steps}) {}

  void draw(Frame& frame, const ViewRoom& room) override;

  [[nodiscard]] bool isOffered(const Walk& walk) const override { return usesTensorCores(walk); }
  [[nodiscard]] bool isShown(const Walk& walk) const override {
    return walk.view == traits.kind && usesTensorCores(walk);
  }
  void requireRenderable(const protocol::WindowJob& /*job*/, const Walk& walk) const override {
    if (!usesTensorCores(walk)) fail("--view fragments needs a kernel that uses tensor cores");
  }

 private:
  void findPieces(const Walk& walk);
  /// There must be a piece.
  [[nodiscard]] const replay::Piece& shownPiece(const Walk& walk) const;
  void drawControls(const Frame& frame, const replay::Piece& shown, Rect row);

  FragmentLabel label_ = FragmentLabel::Lane;

  std::vector<replay::Piece> pieces_;  ///< The warp's matrix instructions.
  std::optional<replay::FragmentPicture> picture_;

  // What those were found for.
  uint64_t version_ = 0;
  ThreadId firstOfWarp_;
  uint32_t event_ = kNone;
};

void FragmentsView::findPieces(const Walk& walk) {
  const ThreadId first{walk.latestThread().block, walk.latestThread().thread / kWarpSize * kWarpSize};
  if (version_ == walk.version() && firstOfWarp_ == first) return;
  version_ = walk.version();
  firstOfWarp_ = first;
  pieces_ = replay::matrixPiecesOf(*walk.replay(), first);
  event_ = kNone;
}

const replay::Piece& FragmentsView::shownPiece(const Walk& walk) const {
  const replay::Replay& replay = *walk.replay();
  if (replay.siteOf(walk.step()) == nullptr) {
    for (size_t i = 0; i < pieces_.size(); ++i) {
      const replay::Piece& piece = pieces_[walk.step() == 0 ? i : pieces_.size() - 1 - i];
      if (MatrixProduct::parse(replay.program().sites[replay.eventOf(piece).site].text)) return piece;
    }
  }
  const auto after = std::ranges::upper_bound(pieces_, walk.step(), {}, &replay::Piece::step);
  return after == pieces_.begin() ? *after : *std::prev(after);
}

void FragmentsView::drawControls(const Frame& frame, const replay::Piece& shown, Rect row) {
  const Canvas& canvas = frame.canvas;
  const replay::Replay& replay = *frame.walk.replay();
  Playback& playback = frame.walk.playback;

  // Both buttons for the steps wrap around at the ends of the launch.
  if (!frame.presenting && !frame.withoutMenus) {
    if (canvas.button(row.takeRight(70, kControlGap), "Next", false, "This warp's next matrix instruction")) {
      const auto after = std::ranges::upper_bound(pieces_, playback.step(), {}, &replay::Piece::step);
      playback.seek((after != pieces_.end() ? *after : pieces_.front()).step);
    }
    if (canvas.button(row.takeRight(70, kGroupGap), "Before", false,
                      "This warp's matrix instruction before this one")) {
      const auto notBefore = std::ranges::lower_bound(pieces_, playback.step(), {}, &replay::Piece::step);
      playback.seek((notBefore != pieces_.begin() ? *std::prev(notBefore) : pieces_.back()).step);
    }
    const bool showsLanes = label_ == FragmentLabel::Lane;
    if (picture_ && !showsLanesAndValues(*picture_) &&
        canvas.button(row.takeRight(110, kGroupGap), showsLanes ? "Show values" : "Show lanes")) {
      label_ = showsLanes ? FragmentLabel::Value : FragmentLabel::Lane;
    }
  }

  const std::string title = fmt::format("Block {}, warp {}", pointText(replay.launch().grid, firstOfWarp_.block),
                                        firstOfWarp_.thread / kWarpSize);
  const TextStyle style{Face::Bold, kSubtitleText, canvas.theme.ofBlock(firstOfWarp_.block)};
  row.takeLeft(canvas.text(row, title, style, kIndexText), kSectionGap);
  canvas.text(row, fmt::format("line {}, step {}", replay.siteOf(shown.step)->line.line, shown.step),
              {Face::Plain, kSecondaryText, canvas.theme.soft}, kShrunkText);
}

void FragmentsView::draw(Frame& frame, const ViewRoom& room) {
  const Canvas& canvas = frame.canvas;
  Walk& walk = frame.walk;
  Rect body = room.body;
  findPieces(walk);
  if (pieces_.empty()) return canvas.notice(body, "This warp does not use the tensor cores. Select another thread.");

  const replay::Piece& shown = shownPiece(walk);
  if (event_ != shown.event) picture_ = replay::fragmentsAt(*walk.replay(), shown);
  event_ = shown.event;
  drawControls(frame, shown, body.takeTop(28, kTightGap).moved({0, 2}));
  if (!picture_) return;

  const char* key = picture_->isProduct && label_ == FragmentLabel::Lane && !frame.presenting
                        ? " Each box has the number of the lane that holds it."
                        : "";
  canvas.text(body.takeTop(22), picture_->headline + key, {Face::Plain, kSecondaryText, canvas.theme.text},
              kShrunkText);
  const auto clicked =
      drawFragments(canvas, *picture_, walk.latestThread().thread % kWarpSize, label_, body.inset(0, kTightGap));
  if (clicked && hasLane(walk.replay()->launch().lanesOf(firstOfWarp_.thread / kWarpSize), *clicked)) {
    walk.select(ThreadId{firstOfWarp_.block, firstOfWarp_.thread + *clicked});
  }
}

}  // namespace

std::unique_ptr<View> makeFragmentsView(const ViewParts& /*parts*/) { return std::make_unique<FragmentsView>(); }

}  // namespace warpwalk::ui
