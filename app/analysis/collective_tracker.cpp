#include "analysis/checks/warp_meetings.hpp"

#include "trace/shuffle.hpp"

namespace warpwalk::analysis {
namespace {

ShuffleMode modeOf(const Site& shuffle) {
  const auto says = [&](std::string_view word) { return shuffle.text.find(word) != std::string::npos; };
  return says(".up")     ? ShuffleMode::Up
         : says(".down") ? ShuffleMode::Down
         : says(".bfly") ? ShuffleMode::Butterfly
                         : ShuffleMode::Index;
}

}  // namespace

void WarpMeetings::arrive(const Program& program, const EventLog& batch, const Event& event) {
  const Site& site = program.sites[event.site];
  if (site.text.starts_with("activemask")) return;
  const std::optional<ShuffleMode> mode = site.isShuffle() ? std::optional(modeOf(site)) : std::nullopt;
  Meeting* meeting = nullptr;
  batch.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
    const auto inputs = std::bit_cast<CollectiveInputs>(words[0]);
    if (meeting == nullptr || meeting->mask != inputs.mask) {
      const auto known = std::ranges::find_if(open_, [&](const Meeting& other) {
        return other.mask == inputs.mask && program.sites[other.site].text == site.text;
      });
      meeting = known != open_.end() ? &*known : &open_.emplace_back(event.site, inputs.mask);
    }
    meeting->present |= laneBit(lane);
    if (mode) meeting->sources |= laneBit(shuffleSource(*mode, lane, inputs.selector, inputs.clamp).value_or(lane));
  });
  waiting_ |= event.lanes;
}

}  // namespace warpwalk::analysis
