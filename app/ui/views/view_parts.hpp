#pragma once

namespace warpwalk::ui {

class Comparison;
class ErrorPanel;
class Explorer;
class Navigator;
class RunControl;
class Shrinker;
class Target;
struct GuideLink;

/// All that a view can be given. Its factory picks the parts that it uses, and the view keeps only those.
/// The Walk is not among them, since every view gets it with each call.
struct ViewParts {
  const Target& target;
  Comparison& comparison;
  RunControl& runs;
  Navigator& navigator;
  Explorer& explorer;
  const GuideLink& guide;
  const ErrorPanel& errorPanel;
  Shrinker& shrinker;
};

}  // namespace warpwalk::ui
