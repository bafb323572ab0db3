#include "ui/scene/raster_builder.hpp"

#include <bit>
#include <cfloat>

#include "replay/pictures/cell_numbers.hpp"

namespace warpwalk::ui {
namespace {

using replay::Touch;

/// What one cell holds.
struct CellSample {
  bool defined = false;
  double number = 0;
};

/// The running sums of a square's values, for each channel.
struct SquareSums {
  struct Channel {
    double sum = 0;
    int64_t count = 0;
    int64_t notFinite = 0;

    /// `sign` is 1 to add a sample, and -1 to take it out again.
    void add(CellSample sample, int sign = 1) {
      if (!sample.defined) return;
      count += sign;
      if (std::isfinite(sample.number)) {
        sum += sign * sample.number;
      } else {
        notFinite += sign;
      }
    }
    [[nodiscard]] double mean() const { return count > 0 ? sum / static_cast<double>(count) : 0; }
  };

  std::array<Channel, 4> channels;
};

/// A change to the sums of one channel.
struct SquareChange {
  uint32_t moment = 0;
  uint32_t channel = 0;
  const Touch* touch = nullptr;  ///< Null for the work of blocks that were not kept.
  SquareSums::Channel difference;
  uint32_t accesses = 0;  ///< How many accesses the cell has had with this one.
};

/// Cells that lie next to each other in memory and are in one square.
struct CellRun {
  int64_t first = 0;
  int64_t end = 0;
  uint32_t firstChannel = 0;
  uint32_t channels = 1;
  std::span<const Touch> touches;
};

class RasterBuilder {
 public:
  RasterBuilder(const replay::Replay& replay, const Palette& palette, const RasterSubject& subject, uint32_t unkeptStep)
      : replay_(replay),
        palette_(palette),
        subject_(subject),
        grid_(subject.grid),
        array_(*replay.map().arrayInRange(subject.array.range)),
        touches_(replay.memory().touchesOf(subject.array)),
        cellCount_(static_cast<int64_t>(array_.cellCount())),
        moments_(replay),
        lastMoment_(moments_.of(replay.timeline().lastStep())),
        unkeptStep_(unkeptStep) {
    // A shared array begins with no values, and ends with those that its block gave it.
    if (subject.array.block != kNone) return;
    const Contents& before = replay.memory().snapshotAt(subject.array, 0);
    const Contents& after = replay.memory().snapshotAt(subject.array, replay.timeline().lastStep());
    before_.emplace(array_, before);
    after_.emplace(array_, after);
    role_ = &replay.recording().roleOf(subject.array.index());
  }

  Raster build(const RasterTile& tile) {
    raster_.columns = divideRoundingUp(tile.endColumn - tile.firstColumn, tile.binColumns);
    raster_.rows = divideRoundingUp(tile.endRow - tile.firstRow, tile.binRows);
    for (uint32_t row = tile.firstRow; row < tile.endRow; row += tile.binRows) {
      beginBand(tile.firstColumn, row, std::min(row + tile.binRows, tile.endRow));
      for (uint32_t column = tile.firstColumn; column < tile.endColumn; column += tile.binColumns) {
        advanceRuns(std::min(tile.binColumns, tile.endColumn - column));
        addSquare(shareOf(row, grid_.rows));
      }
    }
    raster_.starts.push_back(size32(raster_.states));
    return std::move(raster_);
  }

 private:
  // Walking along a band of rows, one square at a time.

  /// Makes an empty run at the left end of each row, in each plane.
  void beginBand(uint32_t column, uint32_t firstRow, uint32_t endRow) {
    const bool planar = grid_.channelCells > 1;
    const uint32_t channels = planar ? 1 : grid_.channels;
    runs_.clear();
    for (uint32_t plane = 0; plane < (planar ? grid_.channels : 1); ++plane) {
      for (uint64_t row = firstRow; row < endRow; ++row) {
        const auto cell = static_cast<int64_t>(grid_.firstCell + plane * grid_.channelCells + row * grid_.rowCells +
                                               uint64_t{column} * channels);
        const auto next = std::ranges::lower_bound(touches_, std::max<int64_t>(cell, 0), {}, &Touch::cell);
        runs_.push_back({cell, cell, plane, channels, {next, next}});
      }
    }
  }

  /// Moves each run on to the next `columns` places.
  void advanceRuns(uint32_t columns) {
    const Touch* const last = touches_.data() + touches_.size();
    for (CellRun& run : runs_) {
      run.first = run.end;
      run.end += int64_t{columns} * run.channels;
      const Touch* const first = run.touches.data() + run.touches.size();
      const Touch* end = first;
      while (end != last && end->cell < run.end && end->cell < cellCount_) ++end;
      run.touches = {first, end};
    }
  }

  /// `place` is how far down the grid the square lies, from 0 to 1.
  void addSquare(double place) {
    raster_.starts.push_back(size32(raster_.states));
    places_ = 0;
    for (const CellRun& run : runs_) {
      const int64_t cells = std::min(run.end, cellCount_) - std::max<int64_t>(run.first, 0);
      if (run.firstChannel == 0 && cells > 0) places_ += cells / run.channels;
    }

    changes_.clear();
    if (places_ == 0) {
      raster_.states.push_back({.flags = SquareState::kAbsent});
    } else if (subject_.shading == Shading::Marks) {
      addMarks();
    } else {
      addValues(place);
    }
  }

  /// Adds a state to the square, in place of one that has the same moment.
  void addState(const SquareState& state) {
    const bool replaces = raster_.states.size() > raster_.starts.back() && raster_.states.back().moment == state.moment;
    if (replaces) raster_.states.pop_back();
    raster_.states.push_back(state);
  }

  /// Adds the square's state after the launch, unless it looks as it did before that.
  void addFinalState(SquareState state) {
    const SquareState& latest = raster_.states.back();
    state.moment = lastMoment_;
    state.mark = latest.mark;
    state.flags |= (latest.flags & SquareState::kMistake) | (hasWrongResult() ? SquareState::kWrong : 0);
    if (state.value != latest.value || state.flags != (latest.flags & ~SquareState::kAccessed)) addState(state);
  }

  [[nodiscard]] bool hasWrongResult() const {
    if (role_ == nullptr || (role_->wrongCells.empty() && !role_->expected)) return false;
    return std::ranges::any_of(runs_, [&](const CellRun& run) {
      const int64_t first = std::max<int64_t>(run.first, 0);
      if (first >= std::min(run.end, cellCount_)) return false;
      const auto wrong = std::ranges::lower_bound(role_->wrongCells, static_cast<uint64_t>(first));
      if (wrong != role_->wrongCells.end() && std::cmp_less(*wrong, run.end)) return true;
      return role_->expected && role_->expected->cell(array_, first) && !sampleOf(after_, first).defined;
    });
  }

  static CellSample sampleOf(const std::optional<replay::CellNumbers>& numbers, int64_t cell) {
    CellSample sample;
    sample.defined = numbers && numbers->read(cell, sample.number);
    return sample;
  }

  void sortChanges() {
    if (changes_.size() < 2 || std::ranges::is_sorted(changes_, {}, &SquareChange::moment)) return;
    std::ranges::stable_sort(changes_, {}, &SquareChange::moment);
  }

  // A picture of accesses.

  [[nodiscard]] SquareState markedBy(const Touch& touch, uint32_t accesses, uint32_t moment) const {
    const CellLook look{.latest = &touch, .accesses = accesses};
    return {.moment = moment,
            .mark = palette_.ofCell(look, subject_.array.range, std::nullopt).value_or(0),
            .flags = SquareState::kCoverage | (touch.defined ? 0 : SquareState::kMistake)};
  }

  void addMarks() {
    for (const CellRun& run : runs_) {
      uint32_t accesses = 0;
      for (const Touch& touch : run.touches) {
        accesses = &touch != run.touches.data() && (&touch - 1)->cell == touch.cell ? accesses + 1 : 1;
        changes_.push_back({.moment = moments_.of(touch.step), .touch = &touch, .accesses = accesses});
      }
    }
    sortChanges();

    // Until it is accessed, the square's first cell stands for all.
    const auto inArray = std::ranges::find_if(runs_, [](const CellRun& run) { return run.end > 0; });
    const int64_t firstCell = std::max<int64_t>(inArray->first, 0);
    addState({.flags = sampleOf(before_, firstCell).defined ? SquareState::kCoverage : 0});

    // A result keeps its writer's colour when others have read it, except during the step of the read.
    const Touch* lasting = nullptr;
    uint32_t mostAccesses = 0;
    for (size_t i = 0; i < changes_.size(); ++i) {
      const Touch& touch = *changes_[i].touch;
      mostAccesses = std::max(mostAccesses, changes_[i].accesses);
      if (lasting == nullptr || lasting->kind == AccessKind::Read || touch.kind != AccessKind::Read) lasting = &touch;
      if (i + 1 < changes_.size() && changes_[i + 1].moment == changes_[i].moment) continue;

      SquareState fresh = markedBy(touch, mostAccesses, changes_[i].moment);
      fresh.flags |= SquareState::kAccessed;
      addState(fresh);
      if (lasting != &touch) addState(markedBy(*lasting, mostAccesses, moments_.of(touch.step + 1)));
    }
    addFinalState({.flags = lasting != nullptr || sampleOf(after_, firstCell).defined ? SquareState::kCoverage : 0});
  }

  // A picture of values.

  [[nodiscard]] Colour colourOf(const SquareSums& sums) const {
    Colour colour = rgb(0);
    for (uint32_t channel = 0; channel < (subject_.translucent ? 4U : 3U); ++channel) {
      if (sums.channels[channel].count <= 0) continue;
      const double level = (sums.channels[channel].mean() - subject_.black) / (subject_.white - subject_.black);
      const auto byte = static_cast<Colour>(std::lround(std::clamp(level, 0.0, 1.0) * 255));
      colour = (colour & ~(Colour{0xff} << 8 * channel)) | byte << 8 * channel;
    }
    return colour;
  }

  [[nodiscard]] SquareState stateOf(const SquareSums& sums) const {
    int64_t count = 0;
    bool finite = true;
    for (uint32_t channel = 0; channel < grid_.channels; ++channel) {
      count = std::max(count, sums.channels[channel].count);
      finite = finite && sums.channels[channel].notFinite <= 0;
    }
    const auto coverage = static_cast<uint32_t>(std::min(count, places_) * SquareState::kCoverage / places_);
    if (subject_.shading == Shading::Colours) {
      return {.value = colourOf(sums), .flags = coverage | (finite ? 0 : SquareState::kMistake)};
    }
    const double mean = std::clamp<double>(sums.channels[0].mean(), -FLT_MAX, FLT_MAX);
    return {.value = std::bit_cast<uint32_t>(finite ? static_cast<float>(mean) : NAN), .flags = coverage};
  }

  /// The sums of a square before the launch and after it, and what the blocks that were not kept added.
  struct Totals {
    SquareSums before;
    SquareSums after;
    SquareSums unkept;
  };

  void gatherValues(const CellRun& run, Totals& totals) {
    const Touch* touch = run.touches.data();
    const Touch* const lastTouch = touch + run.touches.size();
    uint32_t channel = run.firstChannel;
    for (int64_t cell = std::max<int64_t>(run.first, 0), end = std::min(run.end, cellCount_); cell < end; ++cell) {
      CellSample sample = sampleOf(before_, cell);
      totals.before.channels[channel].add(sample);

      bool written = false;
      for (; touch != lastTouch && touch->cell == cell; ++touch) {
        if (touch->kind == AccessKind::Read && !subject_.marksReads) continue;
        const double turn = shareOf(touch->thread.block, replay_.launch().blockCount());
        changes_.push_back({moments_.of(touch->step, turn), channel, touch});
        if (touch->kind == AccessKind::Read) continue;

        written = true;
        changes_.back().difference.add(sample, -1);
        sample = {touch->defined, Value{array_.fieldOf(cell).type, touch->bits}.number()};
        changes_.back().difference.add(sample);
      }

      const CellSample last = after_ ? sampleOf(after_, cell) : sample;
      totals.after.channels[channel].add(last);
      if (!written && unkeptStep_ != kNone && (last.defined != sample.defined || last.number != sample.number)) {
        totals.unkept.channels[channel].add(sample, -1);
        totals.unkept.channels[channel].add(last);
      }
      if (run.channels > 1 && ++channel == run.channels) channel = 0;
    }
  }

  void addValues(double place) {
    Totals totals;
    for (const CellRun& run : runs_) gatherValues(run, totals);
    for (uint32_t channel = 0; channel < grid_.channels; ++channel) {
      const SquareSums::Channel& unkept = totals.unkept.channels[channel];
      if (unkept.sum == 0 && unkept.count == 0 && unkept.notFinite == 0) continue;
      changes_.push_back({moments_.of(unkeptStep_, place), channel, nullptr, unkept});
    }
    sortChanges();

    SquareSums& sums = totals.before;
    addState(stateOf(sums));
    for (size_t i = 0; i < changes_.size(); ++i) {
      const auto& [moment, channel, touch, difference, accesses] = changes_[i];
      sums.channels[channel].sum += difference.sum;
      sums.channels[channel].count += difference.count;
      sums.channels[channel].notFinite += difference.notFinite;
      if (i + 1 < changes_.size() && changes_[i + 1].moment == moment) continue;

      SquareState state = stateOf(sums);
      state.moment = moment;
      if (touch != nullptr && touch->kind == AccessKind::Read) {
        state.mark = palette_.ofThread(touch->thread);
        state.flags |= SquareState::kAccessed | (touch->defined ? 0 : SquareState::kMistake);
      }
      addState(state);
    }
    addFinalState(stateOf(totals.after));
  }

  const replay::Replay& replay_;
  const Palette& palette_;
  const RasterSubject& subject_;
  const CellGrid& grid_;
  const Array& array_;
  std::span<const Touch> touches_;
  int64_t cellCount_;
  Moments moments_;
  uint32_t lastMoment_;
  uint32_t unkeptStep_;

  // A shared array has none of these.
  std::optional<replay::CellNumbers> before_;
  std::optional<replay::CellNumbers> after_;
  const BufferRole* role_ = nullptr;

  Raster raster_;

  // The square that is being added.
  std::vector<CellRun> runs_;
  std::vector<SquareChange> changes_;
  int64_t places_ = 0;  ///< How many of its places are in the array.
};

}  // namespace

uint32_t stepOfUnkeptWrites(const replay::Replay& replay, replay::ArrayKey buffer) {
  const LaunchRecord& record = replay.record();
  if (record.hasAllEvents() || record.refused || buffer.block != kNone) return kNone;
  uint32_t firstUnkept = 0;
  while (record.keeps(firstUnkept)) ++firstUnkept;

  uint32_t step = 0;
  for (const Touch& touch : replay.memory().touchesOf(buffer)) {
    if (touch.kind != AccessKind::Read && touch.thread.block < firstUnkept) step = std::max(step, touch.step);
  }
  return step == 0 || record.truncated ? replay.timeline().lastStep() : step;
}

Raster buildRaster(const replay::Replay& replay, const Palette& palette, const RasterSubject& subject,
                   const RasterTile& tile, uint32_t unkeptStep) {
  return RasterBuilder(replay, palette, subject, unkeptStep).build(tile);
}

}  // namespace warpwalk::ui
