#include "replay/closeup/product.hpp"

#include <algorithm>
#include <set>

#include "replay/flow/thread_flow.hpp"

namespace warpwalk::replay {
namespace {

constexpr size_t kMostSampledThreads = 24;
/// A tile has been loaded for the first time within this many events of a thread.
constexpr size_t kMostEventsBeforeTile = 1000;

/// The cells that one thread reads of each array, and those that it writes of the output.
struct ThreadCells {
  std::map<uint32_t, std::set<int64_t>> read;
  std::set<int64_t> written;
};

/// Returns the distinct rows, or the distinct columns, of some cells.
std::set<int64_t> linesOfCells(const std::set<int64_t>& cells, const ArrayForm& form, int64_t Spot::* line) {
  std::set<int64_t> lines;
  for (const int64_t cell : cells) lines.insert(form.spotOf(cell).*line);
  return lines;
}

/// Returns the forms in which an array could be a factor. A flat tile may have rows of any length.
std::vector<ArrayForm> formsToTry(const ArrayUse& use) {
  std::vector<ArrayForm> forms;
  if (use.form.rows > 1) forms.push_back(use.form);
  for (int64_t length = 2; use.form.rows == 1 && use.isShared() && length < use.form.columns; ++length) {
    if (use.form.columns % length == 0) forms.push_back({use.form.columns / length, length});
  }
  for (size_t index = 0, count = forms.size(); index < count; ++index) forms.push_back(forms[index].turned());
  return forms;
}

class ProductFinder {
 public:
  ProductFinder(const Replay& replay, const BlockAccesses& accesses, std::span<const ArrayUse> uses, size_t output)
      : replay_(replay), accesses_(accesses), uses_(uses), output_(uses[output]), product_{.output = output} {}

  std::optional<Product> find() {
    sampleThreads();
    const auto left = factorAlong(&Spot::row, std::nullopt);
    const auto top = left ? factorAlong(&Spot::column, left->use) : std::nullopt;
    if (!top) return std::nullopt;

    product_.left = *left;
    product_.top = *top;
    for (Product::Factor* factor : {&product_.left, &product_.top}) factor->origin = originOf(uses_[factor->use]);
    if (hasThirdFactor()) return std::nullopt;
    return std::move(product_);
  }

 private:
  void sampleThreads() {
    std::set<uint32_t> writers;
    for (const Access& access : accesses_.all()) {
      if (access.range != output_.key.range || access.kind == AccessKind::Read) continue;
      product_.writers[access.cell] = access.thread;
      writers.insert(access.thread);
    }

    // An odd distance between the samples keeps them from all falling into one column of the block.
    const std::vector<uint32_t> threads(writers.begin(), writers.end());
    for (size_t index = 0; index < threads.size(); index += (threads.size() / kMostSampledThreads) | 1) {
      ThreadCells& cells = samples_.emplace_back();
      for (const Access& access : accesses_.of(threads[index])) {
        if (access.kind == AccessKind::Read) {
          cells.read[access.range].insert(access.cell);
        } else if (access.range == output_.key.range) {
          cells.written.insert(access.cell);
        }
      }
    }
  }

  /// Returns the distance at which each thread reads the rows, or the columns, that it writes, if it is always the
  /// same.
  std::optional<int64_t> offsetIn(const ArrayUse& use, const ArrayForm& form, int64_t Spot::* line) {
    std::optional<int64_t> offset;
    size_t mostWritten = 0;
    size_t mostRead = 0;
    for (ThreadCells& cells : samples_) {
      const std::set<int64_t>& readCells = cells.read[use.key.range];
      const std::set<int64_t> read = linesOfCells(readCells, form, line);
      const std::set<int64_t> written = linesOfCells(cells.written, output_.form, line);
      if (read.empty() || readCells.size() < 2 * read.size()) return std::nullopt;

      if (!offset) offset = *read.begin() - *written.begin();
      if (!std::ranges::all_of(written, [&](int64_t each) { return read.contains(each + *offset); })) {
        return std::nullopt;
      }
      mostWritten = std::max(mostWritten, written.size());
      mostRead = std::max(mostRead, read.size());
    }

    // At the output's edge, a thread may read lines that it has no results for. Elsewhere that would be a stencil.
    return mostRead == mostWritten ? offset : std::nullopt;
  }

  std::optional<Product::Factor> factorAlong(int64_t Spot::* line, std::optional<size_t> taken) {
    // Tiles come first, since a thread's share in loading one may look like a factor too.
    for (const bool shared : {true, false}) {
      for (size_t index = 0; index < uses_.size(); ++index) {
        const ArrayUse& use = uses_[index];
        if (use.isShared() != shared || !use.reads || index == product_.output || index == taken) continue;
        for (const ArrayForm& form : formsToTry(use)) {
          if (const auto offset = offsetIn(use, form, line)) return Product::Factor{index, form, *offset};
        }
      }
    }
    return std::nullopt;
  }

  /// Whether a tile of some third buffer is read just as the top factor is, as attention reads its keys and its values.
  /// A picture of two factors would leave out what the results are made of.
  bool hasThirdFactor() {
    const ArrayUse& top = uses_[product_.top.use];
    return top.isShared() && std::ranges::any_of(uses_, [&](const ArrayUse& use) {
             const auto readsBoth = [&](ThreadCells& cells) {
               return cells.read[use.key.range] == cells.read[top.key.range];
             };
             if (!use.isShared() || &use == &uses_[product_.left.use] || !std::ranges::all_of(samples_, readsBoth)) {
               return false;
             }
             const std::optional<size_t> origin = originOf(use);
             return origin && origin != product_.top.origin && origin != product_.left.origin;
           });
  }

  /// Follows the first value that is stored into a tile back to the buffer that it was read from.
  [[nodiscard]] std::optional<size_t> originOf(const ArrayUse& tile) const {
    const auto store = std::ranges::find_if(accesses_.all(), [&](const Access& access) {
      return access.range == tile.key.range && access.kind == AccessKind::Write;
    });
    if (!tile.isShared() || store == accesses_.all().end()) return std::nullopt;

    const ThreadId thread{accesses_.block(), store->thread};
    std::vector<uint32_t> events = replay_.timeline().eventsOf(thread);
    events.resize(std::min(events.size(), kMostEventsBeforeTile));
    const ThreadFlow flow(replay_.launch(), replay_.record().log, replay_.code(), DataBranches(replay_.program()),
                          replay_.map(), events, thread);
    const std::span<const uint32_t> stored = flow.outputAt(replay_.timeline().latestPiece(thread, store->step)->event);

    for (uint32_t index = stored.empty() ? kNone : stored[0]; index != kNone;) {
      const ThreadFlow::Node& node = flow.nodes[index];
      if (node.kind == ThreadFlow::Node::Kind::Read) {
        const auto use =
            std::ranges::find(uses_, rangeOf(node.address), [](const auto& each) { return each.key.range; });
        return use != uses_.end() && !use->isShared() ? std::optional<size_t>(use - uses_.begin()) : std::nullopt;
      }
      index = node.sourceCount > 0 ? flow.sourcesOf(node)[0] : kNone;
    }
    return std::nullopt;
  }

  const Replay& replay_;
  const BlockAccesses& accesses_;
  std::span<const ArrayUse> uses_;
  const ArrayUse& output_;
  Product product_;
  std::vector<ThreadCells> samples_;
};

}  // namespace

std::optional<Product> productOf(const Replay& replay, const BlockAccesses& accesses, std::span<const ArrayUse> uses) {
  for (size_t index = 0; index < uses.size(); ++index) {
    const ArrayUse& use = uses[index];
    if (use.isShared() || !use.writes || use.extent.rows.size() < 2 || use.extent.columns.size() < 2) continue;
    if (auto product = ProductFinder(replay, accesses, uses, index).find()) return product;
  }
  return std::nullopt;
}

}  // namespace warpwalk::replay
