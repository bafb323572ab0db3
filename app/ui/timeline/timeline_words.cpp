#include "ui/timeline/timeline_words.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "trace/device/estimate.hpp"
#include "ui/timeline/timeline_times.hpp"

namespace warpwalk::ui {
namespace {

using ItemKind = TimelineItem::Kind;

constexpr size_t kLongestNameWithChevrons = 12;
constexpr size_t kMostNamedItems = 2;

std::string sizeOf(const TimelineItem& item) { return sizeText(static_cast<double>(item.bytes)); }

std::string lineOf(const TimelineItem& item) {
  return item.place.line == 0 ? "" : fmt::format("line {}", item.place.line);
}

/// Joins two parts with a space, unless the second is empty.
std::string followedBy(const std::string& words, const std::string& more) {
  return more.empty() ? words : words + " " + more;
}

/// Returns the name of the first buffer that an item reads or writes, or `otherwise` if it lists none.
std::string bufferOf(const ProgramTimeline& timeline, const TimelineItem& item, bool writes, const char* otherwise) {
  const auto use = std::ranges::find(item.uses, writes, &BufferUse::writes);
  return use != item.uses.end() ? nameOf(timeline.buffers[use->buffer]) : otherwise;
}

BoxLabel labelOfItem(const TimelineItem& item) {
  switch (item.kind) {
    case ItemKind::Launch:
      return {item.function + (item.function.size() <= kLongestNameWithChevrons ? "<<<…>>>" : ""), lineOf(item)};
    case ItemKind::LibraryCall: return {item.function, lineOf(item)};
    case ItemKind::Upload: return {item.subject, sizeOf(item) + " to device"};
    case ItemKind::Download: return {item.subject, sizeOf(item) + " to host"};
    case ItemKind::Copy: return {item.subject, sizeOf(item)};
    case ItemKind::Set: return {followedBy("set", item.subject), sizeOf(item)};
    case ItemKind::HostFunction: return {"callback", lineOf(item)};
    case ItemKind::RecordEvent: return {"record", item.subject};
    case ItemKind::WaitForEvent: return {"wait for", item.subject};
    case ItemKind::Allocate: return {"allocate", item.subject};
    case ItemKind::Free: return {"free", item.subject};
    case ItemKind::HostWait: return {item.subject.empty() ? "waits" : "waits for " + item.subject, item.function};
    case ItemKind::HostRead: return {followedBy("reads", item.subject), lineOf(item)};
    case ItemKind::HostWrite: return {followedBy("writes", item.subject), lineOf(item)};
    case ItemKind::ReadClock: return {"reads the clock", lineOf(item)};
  }
  return {};
}

/// Returns "allocate" or "free" if a run of calls does only that.
std::string commonVerbOf(const ProgramTimeline& timeline, const TimelineBox& box) {
  const auto allocates = [&](uint32_t item) { return timeline.items[item].kind == ItemKind::Allocate; };
  if (std::ranges::all_of(box.items, allocates)) return "allocate";
  return std::ranges::none_of(box.items, allocates) ? "free" : "free, allocate";
}

std::string timeSentenceOf(const TimelineItem& item) {
  return item.milliseconds ? fmt::format(" It would take about {}.", roughDurationText(*item.milliseconds)) : "";
}

std::string nounOf(const TimelineItem& item) {
  switch (item.kind) {
    case ItemKind::Upload:
    case ItemKind::Download:
    case ItemKind::Copy: return "the copy";
    case ItemKind::HostFunction: return "the callback";
    case ItemKind::RecordEvent: return "the event";
    case ItemKind::HostRead: return "the host's read";
    case ItemKind::HostWrite: return "the host's write";
    case ItemKind::ReadClock: return "the reading of the clock";
    default: return item.function;
  }
}

/// Names an item within a sentence, as in "the copy on line 27".
std::string mentionOf(const TimelineItem& item) {
  return item.place.line == 0 ? nounOf(item) : fmt::format("{} on {}", nounOf(item), lineOf(item));
}

/// Names the first few items, each with its stream unless that is `ownLane`, and counts the rest.
std::string mentionsOf(const ProgramTimeline& timeline, const std::vector<uint32_t>& items, uint32_t ownLane) {
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(items.size(), kMostNamedItems); ++i) {
    const TimelineItem& item = timeline.items[items[i]];
    names.push_back(mentionOf(item));
    if (item.lane != ownLane && item.lane != 0) names.back() += fmt::format(" ({})", timeline.lanes[item.lane].name);
  }
  if (items.size() > names.size()) names.push_back(grouped(items.size() - names.size()) + " more");
  return listed(names);
}

std::string deedOf(const ProgramTimeline& timeline, const TimelineItem& item) {
  switch (item.kind) {
    case ItemKind::Launch: return "launches " + item.function;
    case ItemKind::LibraryCall: return fmt::format("calls {} for {}", item.function, item.subject);
    case ItemKind::Upload:
    case ItemKind::Download:
    case ItemKind::Copy:
      // A prefetch lists no buffer, and neither does a copy within plain host memory.
      if (item.uses.empty()) return fmt::format("calls {} for {}", item.function, sizeOf(item));
      return fmt::format("copies {} from {} to {}", sizeOf(item), bufferOf(timeline, item, false, "the host"),
                         bufferOf(timeline, item, true, "the host"));
    case ItemKind::Set: return fmt::format("sets {} of {}", sizeOf(item), bufferOf(timeline, item, true, "memory"));
    case ItemKind::HostFunction: return "has a host function called";
    case ItemKind::RecordEvent: return followedBy("records", item.subject.empty() ? "an event" : item.subject);
    case ItemKind::WaitForEvent: return "makes its stream wait for an event";
    case ItemKind::Allocate:
      return fmt::format("allocates {}{}", sizeOf(item), item.subject.empty() ? "" : " for " + item.subject);
    case ItemKind::Free: return followedBy("frees", item.subject.empty() ? "memory" : item.subject);
    case ItemKind::HostWait: return "calls " + item.function;
    case ItemKind::HostRead: return followedBy("reads", item.subject);
    case ItemKind::HostWrite: return followedBy("writes", item.subject);
    case ItemKind::ReadClock: return "reads the clock";
  }
  return "";
}

/// Says what an item waits for, and whether the host waits for it.
std::string waitsOf(const ProgramTimeline& timeline, const WorkOrder& order, uint32_t index) {
  const TimelineItem& item = timeline.items[index];
  std::vector<uint32_t> awaited = order.awaitedBy(index);
  if (item.lane != 0 && order.previousInLane(index) != kNone) awaited.push_back(order.previousInLane(index));

  std::string text;
  if (!awaited.empty()) {
    text = fmt::format(" It waits for {}.", mentionsOf(timeline, awaited, item.lane));
  } else if (item.kind == ItemKind::HostWait) {
    text = " There is nothing left to wait for.";
  }
  if (item.lane == 0 || !isWork(item)) return text;
  return text + (item.blocksHost ? " The host waits for it." : " The host does not wait.");
}

std::string describeItem(const ProgramTimeline& timeline, const WorkOrder& order, uint32_t index) {
  const TimelineItem& item = timeline.items[index];
  const std::string who = item.place.line == 0 ? "The program" : capitalised(lineOf(item));
  const std::string text = fmt::format("{} {}.{}", who, deedOf(timeline, item), waitsOf(timeline, order, index));

  std::vector<uint32_t> overlapping;
  for (uint32_t other = 0; other < order.size(); ++other) {
    if (isWork(timeline.items[other]) && order.mayOverlap(index, other)) overlapping.push_back(other);
  }
  if (overlapping.empty()) return isWork(item) ? text + " No work overlaps with it." : text;
  return fmt::format("{} It may overlap with {}.", text, mentionsOf(timeline, overlapping, item.lane));
}

}  // namespace

BoxLabel labelOf(const ProgramTimeline& timeline, const TimelineBox& box) {
  const TimelinePiece& piece = box.piece;
  switch (piece.kind) {
    case TimelinePiece::Kind::Item: return labelOfItem(timeline.items[piece.first]);
    case TimelinePiece::Kind::Calls: return {counted(box.items.size(), "call"), commonVerbOf(timeline, box)};
    case TimelinePiece::Kind::Repeats:
      return {"… " + grouped(piece.count), piece.count == 1 ? "more time" : "more times"};
    case TimelinePiece::Kind::Stretch: return {"… " + grouped(box.items.size()), "more"};
    case TimelinePiece::Kind::Unlisted: return {"… " + grouped(piece.count), "not recorded"};
  }
  return {};
}

std::string describeBox(const ProgramTimeline& timeline, const WorkOrder& order, const TimelineBox& box) {
  const TimelinePiece& piece = box.piece;
  switch (piece.kind) {
    case TimelinePiece::Kind::Item:
      return describeItem(timeline, order, piece.first) + timeSentenceOf(timeline.items[piece.first]);
    case TimelinePiece::Kind::Calls:
      return fmt::format("The host makes {} to allocate or free memory.", counted(box.items.size(), "call"));
    case TimelinePiece::Kind::Repeats:
      return fmt::format("A loop makes the same calls {}.", counted(piece.count, "more time"));
    case TimelinePiece::Kind::Stretch:
      return fmt::format("There is no room for {} here.", counted(box.items.size(), "step"));
    case TimelinePiece::Kind::Unlisted:
      return fmt::format("The recording has no room for {} here.", counted(piece.count, "step"));
  }
  return "";
}

std::string describeOverlap(const ProgramTimeline& timeline, const WorkOrder& order) {
  // If any two pieces of work are unordered, so are two that follow each other.
  uint32_t previous = kNone;
  uint32_t previousInStreams = kNone;
  bool hostOverlaps = false;
  for (uint32_t item = 0; item < order.size(); ++item) {
    if (!isWork(timeline.items[item])) continue;
    hostOverlaps = hostOverlaps || (previous != kNone && order.mayOverlap(previous, item));
    previous = item;
    if (timeline.items[item].lane == 0) continue;
    if (previousInStreams != kNone && order.mayOverlap(previousInStreams, item)) {
      return "Each stream does its work in order, and work in different streams may overlap.";
    }
    previousInStreams = item;
  }

  if (previousInStreams == kNone) return "The program gives the device no work.";
  return hostOverlaps ? "The device does one thing after the other, and the host goes on meanwhile."
                      : "The device does one thing after the other.";
}

std::string describeTime(const ProgramTimeline& timeline, const WorkOrder& order) {
  constexpr double kTellingSaving = 0.05;
  const std::optional<ProgramTime> time = timeOf(timeline, order);
  if (!time) return "";

  const std::string all =
      fmt::format(" The copies and kernels would take about {}", roughDurationText(time->milliseconds));
  const bool hasManaged =
      std::ranges::count(timeline.buffers, TimelineBuffer::Kind::Managed, &TimelineBuffer::kind) != 0;
  const char* caveat = hasManaged ? " Moving the managed pages comes on top." : "";
  if (time->milliseconds > (1 - kTellingSaving) * time->withoutOverlap) return all + "." + caveat;
  return fmt::format("{}, and {} with no overlap.{}", all, roughDurationText(time->withoutOverlap), caveat);
}

std::string describeLane(const TimelineLane& lane) {
  switch (lane.kind) {
    case TimelineLane::Kind::Host: return "The host asks for work and goes on, unless a call makes it wait.";
    case TimelineLane::Kind::LegacyStream:
      return "The default stream and the other streams wait for each other, except for non-blocking ones.";
    case TimelineLane::Kind::BlockingStream:
      return capitalised(lane.name) + " does its work in order. It and the default stream wait for each other.";
    case TimelineLane::Kind::NonBlockingStream:
      return capitalised(lane.name) + " is non-blocking: it and the default stream do not wait for each other.";
  }
  return "";
}

std::string nameOf(const TimelineBuffer& buffer) {
  return buffer.name.empty() ? fmt::format("line {}'s buffer", buffer.place.line) : buffer.name;
}

std::pair<std::string_view, std::string_view> labelsOf(Whereabouts where) {
  switch (where) {
    case Whereabouts::Unset: return {"not set yet", "?"};
    case Whereabouts::Managed: return {"managed: host and device share it", "managed"};
    case Whereabouts::Device: return {"on the device", "device"};
    case Whereabouts::PartlyBack: return {"partly copied back", "partly"};
    case Whereabouts::Both: return {"on both", "both"};
    case Whereabouts::Freed: return {"freed", "×"};
    case Whereabouts::Unknown: break;
  }
  return {"· · ·", "·"};
}

std::string describeSpan(const ProgramTimeline& timeline, uint32_t buffer, const DataSpan& span) {
  const std::string name = nameOf(timeline.buffers[buffer]);
  const std::string since = span.cause == kNone ? "At first" : "After " + mentionOf(timeline.items[span.cause]);
  switch (span.where) {
    case Whereabouts::Unset: return fmt::format("{}, {} has room, but nothing has been put into it.", since, name);
    case Whereabouts::Managed:
      return fmt::format("{} is managed memory. It needs no copy, but the host must wait for the work on it.", name);
    case Whereabouts::Device: return fmt::format("{}, the newest data of {} is only on the device.", since, name);
    case Whereabouts::PartlyBack:
      return fmt::format("{}, the host has only a part of what the device wrote to {}.", since, name);
    case Whereabouts::Both: return fmt::format("{}, the host and the device both have the data of {}.", since, name);
    case Whereabouts::Freed: return fmt::format("{}, {} is gone.", since, name);
    case Whereabouts::Unknown: break;
  }
  return fmt::format("What happens to {} here is not shown.", name);
}

}  // namespace warpwalk::ui
