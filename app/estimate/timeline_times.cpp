#include "estimate/timeline_times.hpp"

#include <algorithm>

#include "estimate/card_speeds.hpp"

namespace warpwalk::estimate {
namespace {

/// Returns nothing for work that takes a time which warpwalk cannot tell.
std::optional<double> nanosecondsOf(const TimelineItem& item, const Recording& recording, const CardSpeeds& speeds) {
  const ProgramTimeline& timeline = recording.program().timeline;
  const auto bytes = static_cast<double>(item.bytes);
  const bool isPinned = std::ranges::any_of(item.uses, [&](const BufferUse& use) {
    return timeline.buffers[use.buffer].kind == TimelineBuffer::Kind::Pinned;
  });

  using enum TimelineItem::Kind;
  switch (item.kind) {
    case Launch:
      if (item.launch == kNone || !recording.launches[item.launch].estimate) return std::nullopt;
      return recording.launches[item.launch].estimate->milliseconds * kNsPerMillisecond;
    case Upload: return speeds.copyStartNs + bytes / (isPinned ? speeds.pinnedUploadGBs : speeds.pageableUploadGBs);
    case Download:
      return speeds.copyStartNs + bytes / (isPinned ? speeds.pinnedDownloadGBs : speeds.pageableDownloadGBs);
    // Within the host, a copy goes about as fast as the driver's own copying of pageable memory.
    case Copy:
      if (isPinned || item.uses.empty()) return bytes / speeds.pageableUploadGBs;
      return speeds.launchNs + 2 * bytes / speeds.memoryCopyGBs;
    case Set: return speeds.launchNs + bytes / speeds.memoryCopyGBs;
    default: return std::nullopt;
  }
}

TimelineItem::Engine engineOf(const TimelineItem& item, const Recording& recording, const Card& card) {
  using Engine = TimelineItem::Engine;
  if (item.kind == TimelineItem::Kind::Upload) return Engine::Upload;
  if (item.kind == TimelineItem::Kind::Download) return Engine::Download;
  if (item.kind != TimelineItem::Kind::Launch) return Engine::None;
  return recording.launches[item.launch].launch.blockCount() >= card.multiprocessors ? Engine::Multiprocessors
                                                                                     : Engine::None;
}

}  // namespace

void addTimesToTimeline(Recording& recording, const Card& card) {
  const CardSpeeds speeds = speedsOf(card);
  ProgramTimeline& timeline = recording.program().timeline;
  timeline.estimatedFor = Estimate{card.name, speeds.measured}.label();
  timeline.askingMilliseconds = speeds.launchNs / kNsPerMillisecond;
  for (TimelineItem& item : timeline.items) {
    const std::optional<double> ns = nanosecondsOf(item, recording, speeds);
    if (!ns) continue;
    item.milliseconds = *ns / kNsPerMillisecond;
    item.engine = engineOf(item, recording, card);
  }
}

}  // namespace warpwalk::estimate
