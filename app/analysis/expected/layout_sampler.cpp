// Works out, from a few blocks of a launch, which part of each buffer a block writes and how long the buffer's rows
// are.
#include <map>

#include "analysis/observer_list.hpp"
#include "trace/global_writes.hpp"

namespace warpwalk::analysis {
namespace {

constexpr size_t kMostSampledBuffers = 16;
constexpr size_t kMostSampledSpans = 16384;
constexpr size_t kMostSampledAddresses = 48;
/// A stride of up to this many elements is more likely the channels of a pixel than a row.
constexpr uint64_t kMostPixelChannels = 4;

/// The blocks that are sampled.
enum SampledBlock : uint8_t { FirstBlock, UsualBlock, LastBlock, BlockBelowFirst, SampledBlockCount };

/// Returns the patch that the spans make together, or one with no runs if they make none.
Patch patchOf(std::vector<WrittenSpan> spans) {
  if (spans.empty() || spans.size() >= kMostSampledSpans) return {};
  std::ranges::sort(spans, {}, &WrittenSpan::first);
  std::vector<WrittenSpan> runs{spans[0]};
  for (const WrittenSpan& span : spans) {
    if (span.first <= runs.back().end) {
      runs.back().add(span);
    } else {
      runs.push_back(span);
    }
  }

  const Patch patch{runs[0].first, runs[0].end - runs[0].first, runs.size(),
                    runs.size() > 1 ? runs[1].first - runs[0].first : 0};
  for (size_t index = 0; index < runs.size(); ++index) {
    const uint64_t start = patch.start + index * patch.pitch;
    if (runs[index].first != start || runs[index].end != start + patch.bytes) return {};
  }
  return patch;
}

uint64_t distanceBetween(uint64_t a, uint64_t b) { return std::max(a, b) - std::min(a, b); }

class LayoutSampler final : public Observer {
 public:
  explicit LayoutSampler(const ObserverContext& context);

  void consume(const EventLog& batch) override;
  bool accepts(const BlockDigest& digest) override { return std::ranges::count(blocks_, digest.block) == 0; }
  void consumeDigest(const BlockDigest& /*digest*/) override {}
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool runsOnDeviceThread() const override { return true; }

 private:
  /// What the sampled blocks wrote to one buffer.
  struct Writes {
    Scalar type = Scalar::U8;
    std::array<std::vector<WrittenSpan>, SampledBlockCount> spans;
    /// The first address that each of `threads_` wrote, or 0.
    std::array<uint64_t, 3> ofThreads{};
  };

  void sample(const EventLog& batch, const Event& event, const Site& site);
  /// The distances in bytes that may be a row, the likeliest first.
  [[nodiscard]] std::vector<uint64_t> rowsOfTiles(const Writes& writes, const WriteLayout& layout) const;
  [[nodiscard]] std::vector<uint64_t> rowsOfFlatLaunch(const Array& array, const Writes& writes,
                                                       const WriteLayout& layout) const;
  [[nodiscard]] bool isArgument(uint64_t number) const;

  std::array<uint32_t, SampledBlockCount> blocks_{};
  std::array<uint32_t, 3> threads_{};  ///< One in the middle of the usual block, and its neighbours in x and in y.
  std::map<uint64_t, Writes> buffers_;
  std::vector<uint64_t> addresses_;  ///< The first addresses in global memory that the middle thread used.
};

LayoutSampler::LayoutSampler(const ObserverContext& context) : Observer(context) {
  const Dim3 grid = launch().grid;
  const Dim3 block = launch().block;
  const auto middleOf = [](uint32_t extent) { return (extent - 1) / 2; };
  blocks_ = {0, grid.indexOf({middleOf(grid.x), middleOf(grid.y), middleOf(grid.z)}), launch().blockCount() - 1,
             grid.y > 1 ? grid.x : kNone};

  const uint32_t middle = block.indexOf({middleOf(block.x), middleOf(block.y), middleOf(block.z)});
  threads_ = {middle, block.x > 1 ? middle + 1 : kNone, block.y > 1 ? middle + block.x : kNone};
}

void LayoutSampler::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    if (std::ranges::find(blocks_, event.block) == blocks_.end()) continue;
    if (const Site& site = siteOf(event); site.isAccess()) sample(batch, event, site);
  }
}

void LayoutSampler::sample(const EventLog& batch, const Event& event, const Site& site) {
  forEachGlobalWrite(batch, event, site, [&](uint64_t address, WrittenSpan span) {
    if (buffers_.size() == kMostSampledBuffers && !buffers_.contains(arrayIndexOf(address))) return;
    Writes& writes = buffers_[arrayIndexOf(address)];
    writes.type = site.type;
    for (size_t which = 0; which < blocks_.size(); ++which) {
      std::vector<WrittenSpan>& spans = writes.spans[which];
      if (blocks_[which] != event.block || spans.size() == kMostSampledSpans) continue;
      if (spans.empty() || span.first > spans.back().end || span.end < spans.back().first) spans.emplace_back();
      spans.back().add(span);
    }
  });
  if (event.block != blocks_[UsualBlock]) return;

  for (size_t which = 0; which < threads_.size(); ++which) {
    const uint32_t lane = threads_[which] % kWarpSize;
    if (threads_[which] / kWarpSize != event.warp || !hasLane(event.lanes & ~event.flagged, lane)) continue;
    const uint64_t address = batch.wordsOf(event, lane)[kAddressColumn];
    if (spaceOf(address) != Space::Global) continue;

    if (which == 0 && addresses_.size() < kMostSampledAddresses) addresses_.push_back(address);
    const auto writes = site.kind != SiteKind::Load ? buffers_.find(arrayIndexOf(address)) : buffers_.end();
    if (writes != buffers_.end() && writes->second.ofThreads[which] == 0) writes->second.ofThreads[which] = address;
  }
}

std::vector<uint64_t> LayoutSampler::rowsOfTiles(const Writes& writes, const WriteLayout& layout) const {
  std::vector<uint64_t> rows{layout.usual.pitch};

  // A block that writes whole rows shows them in how its threads are placed, or in where the next block begins.
  const auto [middle, right, below] = writes.ofThreads;
  if (middle != 0 && below != 0) {
    rows.push_back(std::max(distanceBetween(middle, below), right != 0 ? distanceBetween(middle, right) : 0));
  }
  const Patch next = patchOf(writes.spans[BlockBelowFirst]);
  if (layout.first.runs == 1 && next.runs == 1) rows.push_back(distanceBetween(next.start, layout.first.start));
  return rows;
}

bool LayoutSampler::isArgument(uint64_t number) const {
  return std::ranges::any_of(launch().program.parameters, [&](const Parameter& parameter) {
    return isInteger(parameter.type) && launch().argument(parameter).bits == number;
  });
}

std::vector<uint64_t> LayoutSampler::rowsOfFlatLaunch(const Array& array, const Writes& writes,
                                                      const WriteLayout& layout) const {
  // In a one-dimensional launch, a stride may as well be that of a loop over the grid. It counts as a row if the kernel
  // is told that number, if it makes the buffer square, or if the thread reads that far on both sides of its element.
  const uint64_t size = array.element.size;
  std::vector<uint64_t> rows;
  for (const uint64_t from : addresses_) {
    const Array& source = *map().arrayAt(from);
    if (source.length() != array.length()) continue;
    const bool isOwnPlace =
        writes.ofThreads[0] != 0 && source.elementAt(offsetOf(from)) == array.elementAt(offsetOf(writes.ofThreads[0]));
    for (const uint64_t to : addresses_) {
      if (to <= from || rangeOf(to) != rangeOf(from)) continue;
      const uint64_t stride = (to - from) / source.element.size;
      const bool isMirrored = isOwnPlace && std::ranges::count(addresses_, 2 * from - to) != 0;
      const bool makesSquare =
          stride * stride == array.length() && stride != launch().threadCount() && stride != launch().threadsPerBlock();
      if (isArgument(stride) || isMirrored || makesSquare) rows.push_back(stride * size);
    }
  }

  for (const uint64_t bytes : {layout.usual.pitch, layout.usual.bytes}) {
    if (isArgument(bytes / size)) rows.push_back(bytes);
  }
  return rows;
}

void LayoutSampler::finish(LaunchRecord& record, std::vector<Finding>& /*findings*/) {
  record.layouts.clear();
  for (const auto& [index, writes] : buffers_) {
    const Array& array = *map().arrayAt(baseOf(Space::Global, static_cast<uint32_t>(index)));
    WriteLayout layout{.buffer = static_cast<uint32_t>(index),
                       .storedType = writes.type,
                       .first = patchOf(writes.spans[FirstBlock]),
                       .usual = patchOf(writes.spans[UsualBlock]),
                       .last = patchOf(writes.spans[LastBlock])};

    const bool isFlat = launch().grid.rank() == 1 && launch().block.rank() == 1;
    for (const uint64_t bytes : isFlat ? rowsOfFlatLaunch(array, writes, layout) : rowsOfTiles(writes, layout)) {
      const bool isWhole = bytes != 0 && array.bytes % bytes == 0 && bytes % array.element.size == 0;
      if (!isWhole || bytes / array.element.size <= kMostPixelChannels || bytes == array.bytes) continue;
      layout.rowBytes = bytes;
      break;
    }
    if (launch().blockCount() == 1) layout.first = layout.usual = layout.last = {};
    record.layouts.push_back(layout);
  }
}

}  // namespace

std::unique_ptr<Observer> makeLayoutSampler(const ObserverContext& context) {
  // A repeat that is only counted leaves no record, and a trial run has no result to compare.
  const RunOptions& options = context.options;
  if (!options.checksCooperation || (options.earlierRepeats != 0 && options.keptBytes == 0)) return nullptr;
  return std::make_unique<LayoutSampler>(context);
}

}  // namespace warpwalk::analysis
