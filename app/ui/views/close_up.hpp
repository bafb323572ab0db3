#pragma once

#include "ui/closeup/launch_maps.hpp"
#include "ui/state/running/run_control.hpp"
#include "ui/views/frame.hpp"

namespace warpwalk::ui {

/// The picture of one block or one warp, with maps of where it is and the means to go to another. It keeps its layout
/// from frame to frame.
class CloseUp {
 public:
  enum class Of : uint8_t { Block, Warp, Rounds };

  CloseUp(const Target& target, RunControl& runs) : target_(target), runs_(runs) {}

  /// The walk must have a study, and for Of::Rounds, the study must have rounds.
  void draw(Frame& frame, Rect room, Of of);
  void takeKeys(const Input& input, Walk& walk, Of of);
  /// Shows another block, and has it recorded first if the recording lacks it.
  void goToBlock(Walk& walk, uint32_t block);

  /// Returns the colours of the latest `draw`, for a legend.
  [[nodiscard]] const Palette& palette() const { return *palette_; }

 private:
  /// What the layout depends on.
  struct LayoutKey {
    const replay::BlockStudy* study = nullptr;
    Of of = Of::Block;
    Framing framing;
    Point corner;
    Point size;
    Colour background = 0;  ///< It changes with the theme.

    bool operator==(const LayoutKey&) const = default;
  };

  /// Goes to the block that a newly selected cell belongs to, unless the shown block uses that cell.
  void followSelectedCell(Walk& walk);
  [[nodiscard]] Framing framingFor(const Walk& walk, Of of) const;
  void prepare(const Frame& frame, Rect room, Of of);
  void drawHeader(Frame& frame, Rect row, Of of);
  void drawFooter(const CloseScene& scene, Rect row);
  void followPointer(Frame& frame, const Pointed& pointed, std::optional<uint32_t> block, bool clicked);
  void open(const Dots& dots);

  void goToNeighbour(Walk& walk, Of of, int direction);

  const Target& target_;
  RunControl& runs_;

  std::shared_ptr<const replay::BlockStudy> study_;
  std::map<AxisId, std::vector<int64_t>> opened_;
  std::optional<CellId> followedCell_;
  std::string complaint_;  ///< Why the block that the user has asked for cannot be shown.

  LayoutKey laidOutFor_;
  std::optional<LaunchMaps> maps_;
  std::unique_ptr<Figure> figure_;
  Rect frame_;
  std::optional<uint32_t> foldedFor_;  ///< The step for which the figure was folded last.
  std::optional<Palette> palette_;
  WholeArray pictures_;
};

}  // namespace warpwalk::ui
