#include "replay/closeup/rounds.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace warpwalk::replay {
namespace {

/// Rounds are not looked for in a block whose threads take part in more events than this, counted for each thread.
constexpr size_t kMostFollowedEvents = 600'000;
constexpr uint32_t kMostRounds = 200;

/// Returns the steps in which the block's threads wait for each other so that they can see each other's writes.
std::vector<uint32_t> meetingSteps(const Replay& replay) {
  std::vector<uint32_t> steps;
  for (uint32_t step = 1; step < replay.timeline().lastStep(); ++step) {
    const Site& site = *replay.siteOf(step);
    if (isBarrierStep(site) || site.isSyncWarp()) steps.push_back(step);
  }
  return steps;
}

/// Sorts landings, which come in the order of their steps, into rows.
class RowBuilder {
 public:
  RowBuilder(const Replay& replay, std::span<const ArrayUse> uses)
      : replay_(replay), uses_(uses), meetings_(meetingSteps(replay)) {}

  void add(const Landing& landing) {
    // A buffer that is reworked in place needs a row for its first values.
    for (const Landing::Source& source : landing.sources) {
      if (!latestRow_.contains(source.holder) && !isInShared(source.holder)) beginRow(source.holder, 0);
    }
    if (beginsRow(landing)) beginRow(landing.holder, landing.step);

    const uint32_t index = latestRow_.at(landing.holder);
    Rounds::Row& row = rows_[index];
    row.lastStep = landing.step;
    const auto [entry, added] = row.results.try_emplace(landing.index - row.firstCell);
    Rounds::Result& result = entry->second;
    const bool kept = landing.kind == Landing::Kind::Kept;
    if (kept && !added) return;

    std::vector<Rounds::Link> links = result.kept ? std::vector<Rounds::Link>{} : std::move(result.links);
    for (const Landing::Source& source : landing.sources) addLink(links, source, index);
    result = {landing.thread, landing.step, landing.event, kept, landing.value, std::move(links)};

    if (landing.holder.isRegister) result.fetch = landing.event;
    for (const Landing::Source& source : landing.sources) {
      if (source.load != kNone && (result.fetch == kNone || source.load > result.fetch)) result.fetch = source.load;
    }
  }

  /// Returns the rows, each with the step that ends it.
  std::vector<Rounds::Row> finish() {
    for (Rounds::Row& row : rows_) {
      const auto meeting = std::ranges::upper_bound(meetings_, row.lastStep);
      const bool endsAtMeeting = !row.holder.isRegister && !row.results.empty() && meeting != meetings_.end();
      row.endStep = endsAtMeeting ? *meeting : row.lastStep;
    }
    return std::move(rows_);
  }

 private:
  [[nodiscard]] const ArrayUse& useOf(Holder holder) const {
    return *std::ranges::find(uses_, holder.id, [](const ArrayUse& use) { return use.key.range; });
  }
  [[nodiscard]] bool isInShared(Holder holder) const { return holder.isRegister || useOf(holder).isShared(); }

  [[nodiscard]] bool beginsRow(const Landing& landing) const {
    const auto latest = latestRow_.find(landing.holder);
    if (latest == latestRow_.end()) return true;
    const Rounds::Row& row = rows_[latest->second];
    if (row.results.empty()) return true;
    if (landing.holder.isRegister) return row.results.contains(landing.index) || takesFromRow(landing, row);

    const auto meeting = std::ranges::upper_bound(meetings_, row.lastStep);
    return (meeting != meetings_.end() && *meeting < landing.step) || takesFromRow(landing, row);
  }

  /// Whether a landing uses what another thread has put into the row, as in a warp that works without barriers.
  static bool takesFromRow(const Landing& landing, const Rounds::Row& row) {
    return std::ranges::any_of(landing.sources, [&](const Landing::Source& source) {
      const auto result = row.results.find(source.index - row.firstCell);
      if (source.holder != row.holder || result == row.results.end()) return false;
      return result->second.thread != landing.thread && result->second.step < source.step;
    });
  }

  void beginRow(Holder holder, uint32_t step) {
    Rounds::Row row{.holder = holder, .columns = replay_.launch().threadsPerBlock(), .firstStep = step};
    if (!holder.isRegister) {
      const ArrayUse& use = useOf(holder);
      const auto& [rows, columns] = use.extent;
      row.name = use.array->name;
      row.firstCell = use.isShared() ? 0 : use.form.cellAt({rows.first, columns.first});
      row.columns = use.form.cellAt({rows.last, columns.last}) + 1 - row.firstCell;
    }
    latestRow_[holder] = append(rows_, std::move(row));
  }

  /// Links to the last row of the source's holder that was begun before the value was taken.
  void addLink(std::vector<Rounds::Link>& links, const Landing::Source& source, uint32_t ownRow) const {
    for (uint32_t index = ownRow; index-- > 0;) {
      const Rounds::Row& row = rows_[index];
      if (row.holder != source.holder || row.firstStep >= source.step) continue;

      const int64_t column = source.index - row.firstCell;
      const auto same = std::ranges::find_if(
          links, [&](const Rounds::Link& link) { return link.row == index && link.column == column; });
      if (same == links.end()) return links.push_back({index, column, source.onlyCompared});
      same->onlyCompared = same->onlyCompared && source.onlyCompared;
      return;
    }
  }

  const Replay& replay_;
  std::span<const ArrayUse> uses_;
  std::vector<uint32_t> meetings_;
  std::vector<Rounds::Row> rows_;
  std::map<Holder, uint32_t> latestRow_;
};

/// Whether a row combines values, or moves them within one array. Any other only loads or copies them.
bool isRound(const std::vector<Rounds::Row>& rows, const Rounds::Row& row) {
  return std::ranges::any_of(row.results, [&](const auto& entry) {
    const auto& [column, result] = entry;
    return std::ranges::any_of(result.links, [&](const Rounds::Link& link) {
      return link.column != column && (result.links.size() > 1 || rows[link.row].holder == row.holder);
    });
  });
}

/// Says for each row whether it belongs to the largest family of rounds that feed each other, or is a source of one. A
/// kernel that reduces two arrays side by side has two families.
std::vector<bool> rowsOfMainFamily(const std::vector<Rounds::Row>& rows) {
  std::vector<uint32_t> family(rows.size());
  std::iota(family.begin(), family.end(), 0);
  const auto forEachLink = [&](uint32_t index, auto visit) {
    for (const auto& [column, result] : rows[index].results) std::ranges::for_each(result.links, visit);
  };
  for (uint32_t index = 0; index < rows.size(); ++index) {
    forEachLink(index, [&](const Rounds::Link& link) {
      if (link.onlyCompared && rows[link.row].holder != rows[index].holder) return;
      const uint32_t from = family[index];
      const uint32_t to = family[link.row];
      if (from != to) std::ranges::replace(family, from, to);
    });
  }

  std::vector<bool> wanted(rows.size());
  std::vector<uint32_t> roundsOfFamily(rows.size());
  for (uint32_t index = 0; index < rows.size(); ++index) {
    wanted[index] = isRound(rows, rows[index]);
    if (wanted[index]) ++roundsOfFamily[family[index]];
  }

  const auto main = static_cast<uint32_t>(std::ranges::max_element(roundsOfFamily) - roundsOfFamily.begin());
  for (uint32_t index = size32(rows); index-- > 0;) {
    wanted[index] = wanted[index] && family[index] == main;
    if (wanted[index]) forEachLink(index, [&](const Rounds::Link& link) { wanted[link.row] = true; });
  }
  return wanted;
}

/// Keeps the rows of the main family, and numbers its rounds.
Rounds roundsAmong(std::vector<Rounds::Row> rows) {
  const std::vector<bool> wanted = rowsOfMainFamily(rows);
  Rounds rounds;
  std::vector<uint32_t> newIndex(rows.size(), kNone);
  for (uint32_t index = 0; index < rows.size(); ++index) {
    if (!wanted[index]) continue;
    Rounds::Row& row = rows[index];
    for (auto& [column, result] : row.results) {
      for (Rounds::Link& link : result.links) link.row = newIndex[link.row];
      std::erase_if(result.links, [](const Rounds::Link& link) { return link.row == kNone; });
    }
    if (isRound(rounds.rows, row)) row.round = ++rounds.count;

    // Where rounds follow each other with no barrier between, each ends with its last result.
    if (!rounds.rows.empty() && rounds.rows.back().endStep >= row.firstStep) {
      rounds.rows.back().endStep = rounds.rows.back().lastStep;
    }
    newIndex[index] = append(rounds.rows, std::move(row));
  }
  return rounds;
}

/// Whether a thread more than once makes a value from another thread's, which is much quicker to learn than the rounds.
bool reworks(const std::vector<Landing>& landings) {
  const auto takesFromElsewhere = [](const Landing& landing) {
    return std::ranges::any_of(landing.sources, [&](const auto& source) { return source.index != landing.index; });
  };
  return std::ranges::count_if(landings, takesFromElsewhere) >= 2;
}

}  // namespace

uint32_t Rounds::rowAt(uint32_t step) const {
  const auto row = std::ranges::find_if(rows, [&](const Row& each) { return each.endStep >= step; });
  return std::min(static_cast<uint32_t>(row - rows.begin()), size32(rows) - 1);
}

uint32_t Rounds::roundAt(uint32_t step) const { return step > rows.back().endStep ? 0 : rows[rowAt(step)].round; }

std::optional<Value> Rounds::valueAt(const Replay& replay, uint32_t block, uint32_t row, int64_t column) const {
  const Holder holder = rows[row].holder;
  if (!holder.isRegister) {
    const ArrayKey key = ArrayKey::at(ArrayKey{holder.id}.base(), block);
    return replay.memory().cellAt(key, rows[row].firstCell + column, rows[row].lastStep).value;
  }

  // A thread that takes no part in a round keeps its register as it was.
  for (const Row& earlier : rows | std::views::take(row + 1) | std::views::reverse) {
    const auto result = earlier.results.find(column);
    if (earlier.holder == holder && result != earlier.results.end()) return result->second.value;
  }
  return std::nullopt;
}

std::optional<Rounds> roundsOf(const Replay& replay, const BlockAccesses& accesses, std::span<const ArrayUse> uses) {
  const bool passesValues = std::ranges::any_of(replay.program().sites, [](const Site& site) {
    return isBarrierStep(site) || site.isSyncWarp() || site.isShuffle() || site.onlyVolatile;
  });
  if (!passesValues) return std::nullopt;

  std::set<uint32_t> reworked;
  for (const ArrayUse& use : uses) {
    if (use.reads && use.writes && use.cells > 0) reworked.insert(use.key.range);
  }
  const uint32_t threads = replay.launch().threadsPerBlock();
  const uint32_t busiest = accesses.typicalThread({0, threads});
  if (replay.timeline().eventsOf({accesses.block(), busiest}).size() * threads > kMostFollowedEvents) {
    return std::nullopt;
  }

  // The busiest thread is tried alone first, and so is the last, which does the most in a scan by shuffles.
  const LandingFinder finder(replay, accesses.block(), std::move(reworked));
  if (!reworks(finder.landingsOf(busiest)) && !reworks(finder.landingsOf(threads - 1))) return std::nullopt;

  std::vector<Landing> landings;
  for (uint32_t thread = 0; thread < threads; ++thread) {
    std::ranges::move(finder.landingsOf(thread), std::back_inserter(landings));
  }
  std::ranges::stable_sort(landings, {}, &Landing::step);

  RowBuilder builder(replay, uses);
  for (const Landing& landing : landings) builder.add(landing);
  std::vector<Rounds::Row> rows = builder.finish();
  if (rows.size() > size_t{4} * kMostRounds) return std::nullopt;

  Rounds rounds = roundsAmong(std::move(rows));
  if (rounds.count < 2 || rounds.count > kMostRounds) return std::nullopt;
  labelRounds(rounds, replay, accesses.block());
  return rounds;
}

}  // namespace warpwalk::replay
