#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "analysis/flow/reductions.hpp"
#include "analysis/observer_list.hpp"
#include "base/text.hpp"

namespace warpwalk::analysis {
namespace {

/// A block with more events than this is not run again.
constexpr size_t kMostReductionBytes = size_t{2} << 20;
/// A launch that a program repeats is checked so many times, and after that at each power of two.
constexpr uint64_t kCheckedRepeats = 4;

/// The words for a reduction's result, such as "sum".
std::string_view resultNameOf(Combination combination) {
  if (combination == Combination::Sum) return "sum";
  return combination == Combination::Product ? "product" : "result";
}

std::string dropHint(const Drop& drop, uint32_t threadsPerBlock) {
  if (drop.parcel.isShuffled() && drop.threadsInTree < kWarpSize) {
    return "The shuffles leave out a step. For a whole warp, their offsets must be 16, 8, 4, 2 and 1.";
  }
  if (drop.parcel.isShuffled()) {
    return "Shuffles combine only one warp, and only some of the warps hand their result on. Let lane 0 of every warp "
           "do so, through shared memory or an atomic: test threadIdx.x % 32 == 0.";
  }
  if (drop.isWarpResult) {
    return "The last stage must take in the result of every warp. A block has (blockDim.x + 31) / 32 of them.";
  }
  if (std::has_single_bit(drop.keptValues + drop.lostValues) || drop.lostValues % drop.keptValues == 0) {
    return "Check where the reduction starts and ends. Its strides must cover every power of two from half the number "
           "of values down to 1, and one is missing.";
  }
  const bool halvesUnevenly = std::has_single_bit(drop.threadsInTree) && !std::has_single_bit(threadsPerBlock);
  if (std::has_single_bit(drop.keptValues) || halvesUnevenly) {
    return "Halving works only for a power of two: an odd count rounds down, and leaves its last value out. Round up "
           "with half = (count + 1) / 2, and combine only if t + half < count. Or pad the values to a power of two.";
  }
  return "Check the bounds of the loop that combines the partial results: it must take in every one.";
}

/// Finds reductions that leave values out. Every block runs the same code, so only two are looked at: the first, and
/// the last, which has the ragged end of the data.
class DroppedValueCheck final : public Observer {
 public:
  explicit DroppedValueCheck(const ObserverContext& context)
      : Observer(context), lastBlock_(context.launch.blockCount() - 1) {}

  void consume(const EventLog& batch) override;
  bool accepts(const BlockDigest& digest) override { return digest.block != 0 && digest.block != lastBlock_; }
  void consumeDigest(const BlockDigest& /*digest*/) override {}
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;

 private:
  /// A quick test before the block is run again: whether it shuffles, leaves something unread in shared memory, or
  /// reads back what it wrote to a buffer.
  [[nodiscard]] bool mayDropValues(const EventLog& log) const;
  [[nodiscard]] Finding describe(BlockFlow& flow, const Drop& drop) const;
  void addCombiner(Finding& finding, BlockFlow& flow, const Drop& drop) const;

  uint32_t lastBlock_;
  std::array<EventLog, 2> logs_;  ///< The events of the first block and of the last.
};

void DroppedValueCheck::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    if (event.block != 0 && event.block != lastBlock_) continue;
    EventLog& log = logs_[event.block == 0 ? 0 : 1];
    if (log.byteSize() <= kMostReductionBytes) log.addCopy(batch, event);
  }
}

bool DroppedValueCheck::mayDropValues(const EventLog& log) const {
  Bytes unread(launch().totalSharedBytes());
  std::unordered_set<uint64_t> written;
  bool found = false;
  for (const Event& event : log.events) {
    const Site& site = siteOf(event);
    if (found || site.isShuffle()) return true;
    if (!site.isAccess()) continue;

    log.forEachRun(event, site.bytes, [&](const AccessRun& run) {
      if (spaceOf(run.address()) == Space::Shared) {
        uint8_t* flags = unread.data() + map().placements()[rangeOf(run.address())].offset + offsetOf(run.address());
        if (site.kind == SiteKind::Store && std::memchr(flags, 1, run.bytes) != nullptr) found = true;
        std::memset(flags, site.kind == SiteKind::Load ? 0 : 1, run.bytes);
        return;
      }
      for (uint32_t i = 0; i < run.count; ++i) {
        if (site.kind == SiteKind::Store) written.insert(run.address(i));
        if (site.kind == SiteKind::Load && !written.empty() && written.contains(run.address(i))) found = true;
      }
    });
  }
  return found || std::ranges::count(unread, 1) != 0;
}

void DroppedValueCheck::addCombiner(Finding& finding, BlockFlow& flow, const Drop& drop) const {
  const auto add = [&](SourceLine line, std::string text) {
    if (line.file != drop.parcel.line.file || std::ranges::count(finding.lines, line.line) != 0) return;
    finding.addLine(line.line);
    finding.remarks.push_back({line.line, "", std::move(text)});
  };

  add(flow.instructionOf(drop.combiner).line, "the others are taken in here");
  const uint32_t loop = flow.siteAt(flow[drop.combiner].event).loop;
  if (loop != kNone) add(siteAt(launch().program.loops[loop].firstSite).line, "this loop combines the others");
}

Finding DroppedValueCheck::describe(BlockFlow& flow, const Drop& drop) const {
  const BlockGraph::Parcel& parcel = drop.parcel;
  const ThreadId thread = flow.idOf(drop.value.thread);
  const bool isAccess = flow.siteAt(parcel.event).isAccess();
  Finding finding{.kind = FindingKind::DroppedValue,
                  .hint = dropHint(drop, launch().threadsPerBlock()),
                  .file = launch().program.files[parcel.line.file],
                  .lines = {parcel.line.line},
                  .count = drop.lostValues,
                  .site = flow.log.events[parcel.event].site,
                  .witness = thread,
                  .address = isAccess ? flow.wordsAt(parcel.event, thread.thread)[kAddressColumn] : parcel.address,
                  .pass = flow.passAt(parcel.event, thread.thread),
                  .leadLine = parcel.line.line};

  const std::string_view result = resultNameOf(drop.combination);
  const std::string piece = drop.valuesInParcel == 1
                                ? "a value"
                                : fmt::format("the partial {} of {}", result, counted(drop.valuesInParcel, "value"));
  std::string act = fmt::format("gets {} from a shuffle", piece);
  std::string remark = "this value reaches no output";
  if (!parcel.isShuffled()) {
    const std::string element = map().nameAt(parcel.address, sizeOf(flow[drop.value].value.type));
    act = fmt::format("leaves {} in {}", piece, element);
    finding.array = map().arrayAt(parcel.address)->name;
    remark = element + " reaches no output";
  }

  finding.text = fmt::format("the reduction leaves out {} of {} values. {} {}, and that never gets into the final {}.",
                             grouped(drop.lostValues), grouped(drop.lostValues + drop.keptValues),
                             capitalised(launch().nameOf(thread)), act, result);
  finding.remarks = {{parcel.line.line, finding.array, remark, /*assigned=*/true}};
  addCombiner(finding, flow, drop);
  return finding;
}

void DroppedValueCheck::finish(LaunchRecord& record, std::vector<Finding>& findings) {
  // After a race or a skipped access, values go missing for that reason.
  const auto isCause = [](const Finding& each) {
    return each.mayCauseWrongResults() && each.severity() != Severity::Note;
  };
  if (record.end != RunEnd::Finished || std::ranges::any_of(findings, isCause)) return;

  // A last block that logged just as much as the first did the same.
  if (logs_[1].byteSize() == logs_[0].byteSize()) logs_[1].clear();

  std::optional<FlowCode> code;
  for (const EventLog& log : logs_) {
    if (log.events.empty() || log.byteSize() > kMostReductionBytes) continue;
    // A maximum that is kept by not writing leaves no trace among the events.
    if (!mayDropValues(log) && !replay::DataBranches(launch().program).mayAvoidWrites()) continue;

    if (!code) code.emplace(launch().program);
    BlockFlow flow(launch(), map(), *code, log, replay::ThreadFlow::Detail::Data);
    if (const std::optional<Drop> drop = findDrop(flow)) return findings.push_back(describe(flow, *drop));
  }
}

}  // namespace

std::unique_ptr<Observer> makeDroppedValueCheck(const ObserverContext& context) {
  const uint64_t repeats = context.options.earlierRepeats;
  if (!context.options.checksCooperation || (repeats >= kCheckedRepeats && !std::has_single_bit(repeats))) {
    return nullptr;
  }

  // A library's kernel is not the user's to fix, and threads that never wait for each other cannot reduce.
  const Program& program = context.launch.program;
  if (program.line.line == 0 || std::ranges::none_of(program.sites, &Site::waitsForOthers)) return nullptr;
  return std::make_unique<DroppedValueCheck>(context);
}

}  // namespace warpwalk::analysis
