#include <fmt/format.h>

#include <map>

#include "analysis/observer_list.hpp"
#include "analysis/witnesses.hpp"
#include "trace/collective/matrix.hpp"

namespace warpwalk::analysis {
namespace {

/// The hardware moves a matrix in pieces of this size, so each of its lines must begin at a multiple of it.
constexpr uint32_t kLineAlignment = 16;
/// CUDA asks for this alignment of the pointer that WMMA gets.
constexpr uint32_t kWmmaPointerAlignment = 32;

/// Checks the rules for the pointers of matrix loads and stores, which are stricter than those for the lanes' accesses.
class MatrixPointerCheck final : public Observer {
 public:
  explicit MatrixPointerCheck(const ObserverContext& context) : Observer(context) {
    for (const Site& site : context.launch.program.sites) {
      transfers_.push_back(site.isMatrixCollective() ? MatrixTransfer::parse(site.text) : std::nullopt);
    }
  }

  void consume(const EventLog& batch) override;
  void consumeDigest(const BlockDigest& /*digest*/) override {}  // The block has passed this check already.
  void report(std::vector<Finding>& findings) override;
  [[nodiscard]] bool suspects(uint32_t block) const override { return hasFirstWitnessIn(witnesses_, block); }

 private:
  enum class Fault : uint8_t {
    LanesDisagree,      ///< The lanes give WMMA different pointers or leading dimensions.
    WrongSpace,         ///< The instruction cannot reach the memory that the pointer points into.
    MisalignedLine,     ///< A pointer is not a multiple of kLineAlignment.
    MisalignedStride,   ///< The distance between lines is not.
    MisalignedPointer,  ///< A pointer for WMMA is a multiple of that, but not of kWmmaPointerAlignment.
  };

  [[nodiscard]] std::optional<Fault> faultOf(const MatrixTransfer& transfer, uint64_t address, uint64_t stride) const;
  void checkWmma(const EventLog& batch, const Event& event, const MatrixTransfer& transfer);
  void checkRows(const EventLog& batch, const Event& event, const MatrixTransfer& transfer);
  void add(Fault fault, const Event& event, uint32_t lane, uint64_t address, uint64_t stride = 0);
  [[nodiscard]] Finding describe(Fault fault, const Witnesses& witnesses) const;
  /// Returns the site of the collective that a matrix access belongs to, or kNone for any other site.
  [[nodiscard]] uint32_t collectiveOf(uint32_t site) const;

  std::vector<std::optional<MatrixTransfer>> transfers_;  ///< One for each site.
  std::map<std::pair<Fault, SourceLine>, Witnesses> witnesses_;
  std::map<uint32_t, uint64_t>
      strides_;  ///< By site, the leading dimension of the first witness of a MisalignedStride.
};

std::optional<MatrixPointerCheck::Fault> MatrixPointerCheck::faultOf(const MatrixTransfer& transfer, uint64_t address,
                                                                     uint64_t stride) const {
  // The accesses themselves show a pointer that is in no array.
  if (map().arrayAt(address) == nullptr) return std::nullopt;
  const Space space = spaceOf(address);
  if (space != Space::Shared && (space != Space::Global || !transfer.isWmma())) return Fault::WrongSpace;

  // Where a shared array begins is up to the assembler, so only the offset in the array counts.
  const uint32_t size = sizeOf(transfer.layout.type);
  if (stride * size % kLineAlignment != 0) return Fault::MisalignedStride;
  if (offsetOf(address) % kLineAlignment != 0) return Fault::MisalignedLine;

  // Neighbouring tiles with shorter lines could not all be aligned so, and NVIDIA's own samples use such tiles.
  const bool hasLongLines = transfer.isWmma() && transfer.lineLength() * size >= kWmmaPointerAlignment;
  if (hasLongLines && offsetOf(address) % kWmmaPointerAlignment != 0) return Fault::MisalignedPointer;
  return std::nullopt;
}

void MatrixPointerCheck::add(Fault fault, const Event& event, uint32_t lane, uint64_t address, uint64_t stride) {
  Witnesses& witnesses = witnesses_[{fault, siteOf(event).line}];
  witnesses.add(event, lane, address);
  const ThreadAtSite first = witnesses.first();
  if (fault == Fault::MisalignedStride && first.site == event.site && first.thread == event.threadOf(lane)) {
    strides_[event.site] = stride;
  }
}

void MatrixPointerCheck::checkWmma(const EventLog& batch, const Event& event, const MatrixTransfer& transfer) {
  // After its mask, each lane has logged its pointer and its leading dimension.
  const uint64_t pointer = batch.wordsOf(event)[1];
  const uint64_t stride = batch.wordsOf(event)[2];
  bool agree = true;
  batch.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
    if (words[1] == pointer && words[2] == stride) return;
    agree = false;
    add(Fault::LanesDisagree, event, lane, map().resolve(words[1]));
  });

  const uint64_t address = map().resolve(pointer);
  if (const auto fault = agree ? faultOf(transfer, address, stride) : std::nullopt) {
    for (const uint32_t lane : Lanes{event.lanes}) add(*fault, event, lane, address, stride);
  }
}

void MatrixPointerCheck::checkRows(const EventLog& batch, const Event& event, const MatrixTransfer& transfer) {
  // A lane has logged the rows that it uses. The lane that is to blame is the one that pointed to the row.
  batch.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
    for (uint32_t access = 0; access < transfer.accessCount(); ++access) {
      const uint64_t address = map().resolve(words[1 + access]);
      const auto fault = faultOf(transfer, address, 0);
      if (fault) add(*fault, event, transfer.layout.cellOf(lane, transfer.elementAt(lane, access)).row, address);
    }
  });
}

void MatrixPointerCheck::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    // A part of a warp is a finding of the check for divergence.
    const std::optional<MatrixTransfer>& transfer = transfers_[event.site];
    if (!transfer || event.lanes != kAllLanes) continue;
    if (transfer->isWmma()) {
      checkWmma(batch, event, *transfer);
    } else {
      checkRows(batch, event, *transfer);
    }
  }
}

Finding MatrixPointerCheck::describe(Fault fault, const Witnesses& witnesses) const {
  const MatrixTransfer& transfer = *transfers_[witnesses.site()];
  const uint32_t size = sizeOf(transfer.layout.type);
  const uint64_t address = witnesses.address();
  const Array* array = map().arrayAt(address);
  const auto report = [&](FindingKind kind, const std::string& what, std::string hint) {
    Finding finding =
        witnesses.finding(launch(), kind,
                          fmt::format("gave {} {}. {}, with &{}.", matrixCallName(siteAt(witnesses.site()).text), what,
                                      witnesses.firstText(launch()),
                                      map().nameAt(address, array != nullptr ? array->element.size : size)));
    finding.hint = std::move(hint);
    if (array != nullptr) finding.array = array->name;
    return finding;
  };
  const auto misalignedText = [&](uint32_t alignment) {
    return fmt::format("a pointer to byte {} of {}, which is not a multiple of {}", offsetOf(address), array->name,
                       alignment);
  };
  const auto alignmentHint = [&](uint32_t alignment) {
    return fmt::format("Let each {} begin at a multiple of {} elements, and pad rows only by such a multiple.",
                       transfer.isWmma() ? "tile" : "row", alignment / size);
  };

  switch (fault) {
    case Fault::LanesDisagree:
      return report(FindingKind::InvalidPointer, "another pointer or leading dimension than lane 0 of their warp did",
                    "The whole warp moves one tile, so all 32 lanes must pass the same values. Work them out from the "
                    "warp's number, such as threadIdx.x / 32, and not from the thread's.");
    case Fault::WrongSpace:
      return report(FindingKind::InvalidPointer,
                    fmt::format("a pointer that is not into {}shared memory", transfer.isWmma() ? "global or " : ""),
                    "Copy the tile into a __shared__ array, and pass a pointer into that.");
    case Fault::MisalignedStride:
      return report(FindingKind::Misaligned,
                    fmt::format("a leading dimension of {}, which is not a multiple of {}",
                                strides_.at(witnesses.site()), kLineAlignment / size),
                    fmt::format("The {}s of a tile must lie a multiple of {} bytes apart. Pad them to such a length.",
                                transfer.isRowMajor ? "row" : "column", kLineAlignment));
    case Fault::MisalignedLine:
      return report(FindingKind::Misaligned, misalignedText(kLineAlignment), alignmentHint(kLineAlignment));
    case Fault::MisalignedPointer: break;
  }
  Finding finding =
      report(FindingKind::Misaligned, misalignedText(kWmmaPointerAlignment),
             "CUDA requires that, even where a card lets it pass. " + alignmentHint(kWmmaPointerAlignment));
  finding.ownSeverity = Severity::Warning;
  return finding;
}

uint32_t MatrixPointerCheck::collectiveOf(uint32_t site) const {
  if (site == kNone || !siteAt(site).operation.movesMatrix) return kNone;
  while (!transfers_[site]) --site;
  return site;
}

void MatrixPointerCheck::report(std::vector<Finding>& findings) {
  // A bad pointer also makes the lanes' own accesses bad, which then need no finding.
  std::erase_if(findings, [&](const Finding& finding) {
    const uint32_t collective = finding.kind == FindingKind::Misaligned ? collectiveOf(finding.site) : kNone;
    return std::ranges::any_of(witnesses_, [&](const auto& entry) {
      return entry.first.first != Fault::MisalignedPointer && entry.second.sites().contains(collective);
    });
  });

  // The usual advice for an index out of bounds is a guard for each thread, which would split the warp.
  for (Finding& finding : findings) {
    const uint32_t collective = finding.kind == FindingKind::OutOfBounds ? collectiveOf(finding.site) : kNone;
    if (collective == kNone) continue;
    const MatrixTransfer& transfer = *transfers_[collective];
    const std::string_view call = matrixCallName(siteAt(collective).text);
    finding.hint =
        transfer.isWmma()
            ? fmt::format(
                  "{} always moves a whole tile of {} x {}. Check the tile's corner and the leading "
                  "dimension, let whole warps skip the tiles outside the matrix, and pad the matrix "
                  "to whole tiles.",
                  call, transfer.layout.rows, transfer.layout.columns)
            : fmt::format("Each of lanes 0 to {} points {} to a row of {} bytes, which must lie inside the array.",
                          transfer.layout.rows - 1, call, kLineAlignment);
  }

  for (const auto& [key, witnesses] : witnesses_) findings.push_back(describe(key.first, witnesses));
}

}  // namespace

std::unique_ptr<Observer> makeMatrixPointerCheck(const ObserverContext& context) {
  if (std::ranges::none_of(context.launch.program.sites, &Site::isMatrixCollective)) return nullptr;
  return std::make_unique<MatrixPointerCheck>(context);
}

}  // namespace warpwalk::analysis
