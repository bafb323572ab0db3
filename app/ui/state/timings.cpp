#include "ui/state/timings.hpp"

#include "experiments/run_sweep.hpp"
#include "lesson/catalogue.hpp"

namespace warpwalk::ui {
namespace {

using protocol::Sweep;
using protocol::SweepPoint;

/// A run of kernels whose buffers are smaller than this is enlarged, unless the user says otherwise.
constexpr uint64_t kSmallProblemBytes = kMiB;

/// Estimates a launch that has been checked already. If it does not bear enlarging, it is estimated as it is.
Sweep estimateAgain(const protocol::Request& request, const Recording& recording, uint32_t launch, bool enlarges,
                    protocol::Backend& backend, const protocol::GiveUp& giveUp) {
  if (enlarges && recording.firstObstacle() == nullptr) {
    Sweep larger = experiments::runSweep(
        {.request = request, .launch = launch, .growsGivenSizes = true, .points = {{}}}, backend, giveUp);
    const SweepPoint& point = larger.points[0];
    if (!larger.timedSizes.empty() && point.isSound()) return larger;
  }

  Sweep same{.request = request, .launch = launch, .points = {{}}, .stage = Sweep::Stage::Estimating};
  same.points[0].describe(recording, launch);
  same.settle();
  return experiments::runSweep(std::move(same), backend, giveUp);
}

/// What a recording says of a launch's time. A page that was saved from a view of time has it as a sweep.
Sweep storedTimingIn(const Recording& recording, uint32_t launch) {
  Sweep stored = protocol::sweepIn(recording, launch);
  const SweepPoint& first = stored.points[0];
  const bool isOfLaunch =
      first.blockText.empty() && first.gridText.empty() && first.value.empty() && first.variant.empty();
  return isOfLaunch ? stored : protocol::sweepOfLaunch(recording, launch);
}

}  // namespace

bool Timings::enlarges() const {
  if (!canChoose()) return false;
  uint64_t bytes = 0;
  for (const Array& buffer : walk_.recording()->kernels().buffers) bytes += buffer.bytes;
  return options_.enlarges.value_or(bytes < kSmallProblemBytes);
}

protocol::Request Timings::withCard(protocol::Request request) const {
  request.card = options_.card;
  request.focus = {};
  return request;
}

const Sweep* Timings::shown() {
  const Key key{walk_.version(), options_.card, enlarges()};
  return shown_.get(
      key, [makeBackend = makeBackend_, request = withCard(runs_.shownRequest()), recording = walk_.sharedRecording(),
            launch = walk_.replay()->launchIndex(), key, isStored = !canChoose()](const std::stop_token& stop) {
        if (isStored) return storedTimingIn(*recording, launch);
        return estimateAgain(request, *recording, launch, key.enlarges, *makeBackend(), protocol::giveUpOn(stop));
      });
}

const Sweep* Timings::rivals(const Comparison& comparison) {
  const Key key{walk_.version(), options_.card, enlarges(), comparison.pinned.version()};
  if (rivals_.isAbout(key)) return rivals_.get(key, nullptr);

  // The variants run with the lesson's own launches, on a problem of the shown one's size.
  const Sweep& own = *shown();
  const lesson::LaunchFile& file = target_.file();
  lesson::Ladder others{.timedSizes = own.timedSizes};
  if (canChoose() && !file.exercise && !file.variants.empty()) {
    others.rungs.push_back({std::string(lesson::kDefaultVariant), std::string(lesson::kDefaultVariant)});
    for (const std::string& variant : file.variants) others.rungs.push_back({variant, variant});
    std::erase_if(others.rungs, [&](const lesson::Ladder::Rung& rung) {
      return rung.variant == runs_.shownRequest().variant.value_or(std::string(lesson::kDefaultVariant));
    });
  }
  const Sweep variants = protocol::sweepOf(others, withCard(runs_.shownRequest()));
  const std::vector<SweepPoint> stored(own.points.begin() + 1, own.points.end());

  const std::shared_ptr<const Recording> pinned = comparison.hasPin() ? comparison.pinned.sharedRecording() : nullptr;
  const uint32_t launch = comparison.hasPin() ? comparison.pinned.replay()->launchIndex() : 0;
  const auto request = comparison.pinnedRequest() ? std::optional(withCard(*comparison.pinnedRequest())) : std::nullopt;
  return rivals_.get(key, [=, makeBackend = makeBackend_](const std::stop_token& stop) {
    const protocol::GiveUp giveUp = protocol::giveUpOn(stop);
    Sweep all =
        variants.points.empty() ? Sweep{.points = stored} : experiments::runSweep(variants, *makeBackend(), giveUp);
    const auto isPin = [](const SweepPoint& point) { return point.variant.empty(); };
    if (pinned == nullptr || std::ranges::any_of(all.points, isPin)) return all;

    const Sweep ofPin = request ? estimateAgain(*request, *pinned, launch, key.enlarges, *makeBackend(), giveUp)
                                : storedTimingIn(*pinned, launch);
    all.points.emplace_back(ofPin.points[0]).title = "pinned: " + pinned->launches[launch].launch.program.name;
    return all;
  });
}

void Timings::update() {
  shown_.collectIf(isAboutTime(walk_.view));
  rivals_.collectIf(walk_.view == ViewKind::Roofline);
}

}  // namespace warpwalk::ui
