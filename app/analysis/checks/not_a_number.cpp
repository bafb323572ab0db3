#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/flow/nan_origins.hpp"
#include "analysis/observer_list.hpp"
#include "base/text.hpp"

namespace warpwalk::analysis {
namespace {

constexpr size_t kMostNanBlocks = 4;    ///< For each site, the NaNs of the lowest so many blocks are followed back.
constexpr size_t kMostNanWrites = 256;  ///< For each site and block, the lowest so many writes are remembered.
constexpr size_t kMostNanThreads = 32;  ///< For each site and block, so many of the writing threads are run again.
constexpr int kShownDigits = 4;

/// A quick test of eight logged bytes: whether a float or a double in them has an exponent of all ones.
bool mayHoldNan(uint64_t word) {
  // The leading eight bits of a double's exponent lie where those of the upper float do.
  constexpr uint64_t kExponents = 0x7F8000007F800000;
  constexpr uint64_t kLowestBits = 0x0080000000800000;
  constexpr uint64_t kSigns = 0x8000000080000000;
  return (((word & kExponents) + kLowestBits) & kSigns) != 0;
}

std::string numberText(Value value) { return value.roundedText(kShownDigits); }

/// Writes an operation with its operands, as in "inf / inf" or "sqrtf(-4)".
std::string formulaOf(const NonFiniteStep& step) {
  std::vector<std::string> operands;
  std::ranges::transform(step.operands, std::back_inserter(operands), numberText);
  if (step.operation.size() == 1 && operands.size() == 2) {
    return fmt::format("{} {} {}", operands[0], step.operation, operands[1]);
  }
  if (step.operation == "fma" && operands.size() == 3) {
    return fmt::format("{} * {} + {}", operands.at(0), operands.at(1), operands.at(2));
  }
  if (step.operation == "rcp") return "1 / " + operands.at(0);
  if (step.operation == "cvt") return fmt::format("converting {} to {}", operands.at(0), nameOf(step.result.type));
  return fmt::format("{}({})", step.operation, fmt::join(operands, ", "));
}

bool hasZeroOperand(const NonFiniteStep& step) {
  return std::ranges::any_of(step.operands, [](Value operand) { return operand.number() == 0; });
}

std::string nanHint(const NanOrigin& origin) {
  const auto isCallOf = [](const NonFiniteStep& step, std::string_view name) {
    return step.operation.find(name) != std::string::npos;
  };

  if (const auto& cause = origin.infinityStep) {
    if (isCallOf(*cause, "exp")) {
      return "Keep the argument small. In a softmax, subtract the largest value from all of them first, which does not "
             "change the result.";
    }
    if (isCallOf(*cause, "log")) return "The logarithm of 0 is -inf. Test for 0 first, and leave that term out.";
    if (hasZeroOperand(*cause)) {
      return "Dividing by 0 gives an infinity. Test for 0 first, or add a small number to it.";
    }
    return fmt::format("The number is too large for a {}. Scale the values down, or check why they keep growing.",
                       nameOf(cause->result.type));
  }

  const NonFiniteStep& step = origin.step;
  if (std::ranges::any_of(step.operands, isInfinite)) {
    return "Test for the infinity first, with isinf, or use a large finite number such as FLT_MAX in its place.";
  }
  if (step.operation == "/" || (step.operands.size() == 2 && step.operands[1].number() == 0)) {
    return "Test whether the divisor is 0 before dividing, and decide what the result should be then.";
  }
  if (isCallOf(step, "sqrt")) {
    return "A negative number has no square root. If rounding made it negative, clamp it with fmaxf(x, 0.0f).";
  }
  return fmt::format("{} is not defined there. Check the formula for its argument, or clamp that first.",
                     step.operation);
}

/// Finds the operations that make a NaN which is printed, or is in a buffer when the launch ends. The events only say
/// where NaNs are written. Where each came from is worked out afterwards, by running threads again.
class NotANumberCheck final : public Observer {
 public:
  explicit NotANumberCheck(const ObserverContext& context) : Observer(context), memory_(context.memory) {}

  void consume(const EventLog& batch) override;
  void consumeDigest(const BlockDigest& digest) override;
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool suspects(uint32_t block) const override {
    return std::ranges::any_of(writes_, [&](const auto& entry) { return entry.second.contains(block); });
  }

 private:
  struct NanWrite {
    uint32_t thread = 0;
    uint64_t address = 0;  ///< 0 if the NaN was printed.
    Scalar type = Scalar::F32;

    auto operator<=>(const NanWrite&) const = default;
  };
  using WritesByBlock = std::map<uint32_t, std::set<NanWrite>>;

  /// Calls `visit(address, type)` for each NaN in one column of a lane's access to a buffer.
  template <class Visit>
  void forEachNan(const Site& site, const uint64_t* words, uint32_t column, Visit visit) const;
  void noteWrites(const EventLog& batch, const Event& event);
  void notePrinted(const EventLog& batch, const Event& event);
  void remember(const Event& event, uint32_t lane, uint64_t address, Scalar type);
  /// Returns the writes that are worth following: those whose NaN is still there, by the threads that read none first.
  [[nodiscard]] std::vector<NanWrite> writesToFollow(const std::set<NanWrite>& writes, const EventLog& log) const;
  [[nodiscard]] Finding describe(BlockFlow& flow, const NanOrigin& origin, const NanWrite& write) const;
  void addInfinity(Finding& finding, BlockFlow& flow, const NanOrigin& origin) const;
  /// Counts the NaNs of a whole buffer, at the place within an element where this one is.
  [[nodiscard]] uint64_t countNansLike(const NanWrite& write) const;
  [[nodiscard]] bool holdsNan(uint64_t address, Scalar type) const {
    return isNan({type, loadBits(&memory_[arrayIndexOf(address)].bytes[offsetOf(address)], sizeOf(type))});
  }

  const MemoryImage& memory_;
  std::map<uint32_t, WritesByBlock> writes_;  ///< By site.
};

template <class Visit>
void NotANumberCheck::forEachNan(const Site& site, const uint64_t* words, uint32_t column, Visit visit) const {
  const uint64_t address = words[kAddressColumn];
  if (spaceOf(address) != Space::Global) return;
  const auto visitAt = [&](uint64_t byte, Scalar type) {
    if (!isFloat(type) || byte >= site.bytes || byte + sizeOf(type) > site.bytes) return;
    const uint64_t bits = loadBits(reinterpret_cast<const uint8_t*>(words + column) + byte, sizeOf(type));
    if (isNan({type, bits})) visit(address + byte, type);
  };

  // An access that moves plain bits has the types of the cells that it covers.
  if (isFloat(site.type)) {
    for (uint32_t byte = 0; byte < site.bytes; byte += sizeOf(site.type)) visitAt(byte, site.type);
    return;
  }
  const Array& array = *map().arrayAt(address);
  const auto offset = static_cast<uint64_t>(offsetOf(address));
  array.forEachCellIn(offset, site.bytes,
                      [&](uint64_t cell) { visitAt(array.offsetOfCell(cell) - offset, array.fieldOf(cell).type); });
}

void NotANumberCheck::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    const Site& site = siteOf(event);
    if (site.kind == SiteKind::PrintArgument) notePrinted(batch, event);
    if (site.kind != SiteKind::Store && site.kind != SiteKind::Atomic) continue;
    const uint64_t* words = batch.wordsOf(event);
    if (event.lanes == 0 || spaceOf(words[kAddressColumn]) == Space::Shared) continue;

    // Nearly all stores have no NaN. Halves are too rare to need a quick test.
    bool isSuspect = sizeOf(site.type) == sizeOf(Scalar::F16);
    for (uint32_t column = site.resultColumn(); column < event.columns; ++column) {
      for (uint32_t word = column, end = event.wordCount(); word < end; word += event.columns) {
        isSuspect |= mayHoldNan(words[word]);
      }
    }
    if (isSuspect) noteWrites(batch, event);
  }
}

void NotANumberCheck::consumeDigest(const BlockDigest& digest) {
  const auto isSuspect = [&](const Event& event, const Site& site) {
    if (site.kind != SiteKind::Store && site.kind != SiteKind::Atomic) return site.kind == SiteKind::PrintArgument;

    bool mayHoldOne = sizeOf(site.type) == sizeOf(Scalar::F16);
    for (const uint64_t word : digest.outward.accessOf(event, site.bytes).valueWords()) mayHoldOne |= mayHoldNan(word);
    return mayHoldOne;
  };

  EventLog suspected;
  for (const Event& event : digest.outward.events()) {
    if (!isSuspect(event, siteOf(event))) continue;
    suspected.clear();
    digest.outward.unpackInto(suspected, event, siteOf(event).bytes);
    consume(suspected);
  }
}

void NotANumberCheck::noteWrites(const EventLog& batch, const Event& event) {
  const Site& site = siteOf(event);
  const Array* array = map().arrayAt(batch.wordsOf(event)[kAddressColumn]);
  if (array == nullptr) return;
  const auto holdsFloat = [](const Field& field) { return isFloat(field.type); };
  if (!isFloat(site.type) && std::ranges::none_of(array->element.fields, holdsFloat)) return;

  batch.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
    if (hasLane(event.flagged, lane)) return;

    // An atomic that finds a NaN only passes it on.
    bool foundNan = false;
    if (site.kind == SiteKind::Atomic) {
      forEachNan(site, words, kValueColumn, [&](uint64_t, Scalar) { foundNan = true; });
    }
    if (foundNan) return;

    forEachNan(site, words, site.resultColumn(),
               [&](uint64_t address, Scalar type) { remember(event, lane, address, type); });
  });
}

void NotANumberCheck::notePrinted(const EventLog& batch, const Event& event) {
  // A negative integer can look like a NaN here, but it leads back to no floating-point operation.
  batch.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
    if (isNan({Scalar::F64, words[0]})) remember(event, lane, 0, Scalar::F64);
  });
}

void NotANumberCheck::remember(const Event& event, uint32_t lane, uint64_t address, Scalar type) {
  WritesByBlock& blocks = writes_[event.site];
  if (blocks.size() == kMostNanBlocks && event.block > blocks.rbegin()->first) return;

  std::set<NanWrite>& writes = blocks[event.block];
  writes.insert({event.threadOf(lane).thread, address, type});
  if (writes.size() > kMostNanWrites) writes.erase(std::prev(writes.end()));
  if (blocks.size() > kMostNanBlocks) blocks.erase(std::prev(blocks.end()));
}

std::vector<NotANumberCheck::NanWrite> NotANumberCheck::writesToFollow(const std::set<NanWrite>& writes,
                                                                       const EventLog& log) const {
  std::vector<bool> readsNan(launch().threadsPerBlock());
  for (const Event& event : log.events) {
    if (siteOf(event).kind != SiteKind::Load) continue;
    log.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
      if (hasLane(event.flagged, lane) || !mayHoldNan(words[kValueColumn])) return;
      forEachNan(siteOf(event), words, kValueColumn,
                 [&](uint64_t, Scalar) { readsNan[event.threadOf(lane).thread] = true; });
    });
  }

  std::vector<NanWrite> chosen;
  std::ranges::copy_if(writes, std::back_inserter(chosen), [&](const NanWrite& write) {
    return write.address == 0 || holdsNan(write.address, write.type);
  });
  std::ranges::stable_partition(chosen, [&](const NanWrite& write) { return !readsNan[write.thread]; });

  std::set<uint32_t> threads;
  const auto surplus = std::ranges::find_if(chosen, [&](const NanWrite& write) {
    threads.insert(write.thread);
    return threads.size() > kMostNanThreads;
  });
  chosen.erase(surplus, chosen.end());
  return chosen;
}

/// Returns the event at which the window shows an operation: the nearest one of its thread that is on its line.
/// It is kNone if the thread has none.
uint32_t nearestEventOf(BlockFlow& flow, BlockFlow::Ref ref) {
  const auto isStep = [&](uint32_t event) {
    const Site& site = flow.siteAt(event);
    return site.isAccess() || site.isShuffle() || site.kind == SiteKind::Statement || site.kind == SiteKind::Branch;
  };
  std::vector<uint32_t> steps;
  std::ranges::copy_if(flow.eventsOf(ref.thread), std::back_inserter(steps), isStep);
  if (steps.empty()) return kNone;

  const SourceLine line = flow.instructionOf(ref).line;
  auto next = std::ranges::lower_bound(steps, flow[ref].event);
  if (next == steps.end() ||
      (next != steps.begin() && flow.siteAt(*next).line != line && flow.siteAt(next[-1]).line == line)) {
    --next;
  }
  return *next;
}

void NotANumberCheck::addInfinity(Finding& finding, BlockFlow& flow, const NanOrigin& origin) const {
  if (origin.infinityAddress != 0) {
    const uint32_t bytes = sizeOf(origin.step.operands[0].type);
    finding.text += fmt::format(" The infinity was read from {}.", map().nameAt(origin.infinityAddress, bytes));
  }
  if (!origin.infinityStep) return;

  const NonFiniteStep& step = *origin.infinityStep;
  const SourceLine here = flow.instructionOf(origin.step.ref).line;
  const SourceLine line = flow.instructionOf(step.ref).line;
  finding.text += fmt::format(" The infinity comes from {}{}{}.", formulaOf(step),
                              line == here ? "" : " on " + launch().program.lineName(line, here),
                              hasZeroOperand(step) ? "" : ", which overflows");
  if (line.file != here.file || line == here) return;
  finding.addLine(line.line);
  finding.remarks.push_back({line.line, "", fmt::format("{} gives {}", formulaOf(step), numberText(step.result))});
}

uint64_t NotANumberCheck::countNansLike(const NanWrite& write) const {
  const Array& array = *map().arrayAt(write.address);
  const uint32_t size = sizeOf(write.type);
  const uint64_t stride = std::max(array.element.size, size);
  const uint64_t base = write.address - offsetOf(write.address);

  uint64_t count = 0;
  for (uint64_t offset = offsetOf(write.address) % stride; offset + size <= array.bytes; offset += stride) {
    count += holdsNan(base + offset, write.type) ? 1 : 0;
  }
  return count;
}

Finding NotANumberCheck::describe(BlockFlow& flow, const NanOrigin& origin, const NanWrite& write) const {
  const SourceLine line = flow.instructionOf(origin.step.ref).line;
  const uint32_t thread = origin.step.ref.thread;
  const uint32_t event = nearestEventOf(flow, origin.step.ref);
  ThreadAtSite witness{flow.idOf(thread)};
  if (event != kNone) witness.site = flow.log.events[event].site;
  if (event != kNone && flow.siteAt(event).isAccess()) witness.address = flow.wordsAt(event, thread)[kAddressColumn];

  const std::string formula = formulaOf(origin.step);
  Finding finding{.kind = FindingKind::NotANumber,
                  .hint = nanHint(origin),
                  .file = launch().program.files[line.file],
                  .lines = {line.line},
                  .site = witness.site,
                  .witness = witness.thread,
                  .address = witness.address,
                  .remarks = {{line.line, "", fmt::format("{} gives NaN", formula)}},
                  .pass = event != kNone ? flow.passAt(event, thread) : kNone,
                  .leadLine = line.line};

  std::string fate = "is printed";
  if (write.address != 0) {
    fate = "ends up in " + map().nameAt(write.address, sizeOf(write.type));
    finding.array = map().arrayAt(write.address)->name;
    finding.count = countNansLike(write);
  }
  finding.text = fmt::format("{} computes {}, which is not a number (NaN), and that {}.",
                             launch().nameOf(witness.thread), formula, fate);
  addInfinity(finding, flow, origin);
  if (finding.count > 1) {
    finding.text += fmt::format(" In all, {} of {} are NaN.", counted(finding.count, "element"), finding.array);
  }
  return finding;
}

/// Follows what the block last wrote to `address`, or with address 0, all that the thread printed.
std::optional<NanOrigin> originOfOutput(BlockFlow& flow, NanTracer& tracer, uint32_t thread, uint64_t address) {
  if (address != 0) {
    const auto write = flow.lastWriteTo(address);
    return write ? tracer.originOf(write->value) : std::nullopt;
  }

  const replay::ThreadFlow& own = flow.flowOf(thread);
  for (const replay::ThreadFlow::Output& output : own.outputs) {
    const uint32_t node = own.links[output.firstLink];
    if (flow.siteAt(output.event).kind != SiteKind::PrintArgument || node == kNone) continue;
    if (auto origin = tracer.originOf({thread, node})) return origin;
  }
  return std::nullopt;
}

void NotANumberCheck::finish(LaunchRecord& record, std::vector<Finding>& findings) {
  // A skipped load or an unset value reads as 0, and soon leads to 0 / 0.
  const auto isCause = [](const Finding& each) {
    return each.mayCauseWrongResults() && each.severity() != Severity::Note;
  };
  if (record.end != RunEnd::Finished || std::ranges::any_of(findings, isCause)) return;

  std::map<uint32_t, std::vector<const std::set<NanWrite>*>> byBlock;
  for (const auto& [site, blocks] : writes_) {
    for (const auto& [block, writes] : blocks) byBlock[block].push_back(&writes);
  }
  if (byBlock.empty()) return;

  const FlowCode code(launch().program);
  std::set<SourceLine> reported;
  for (const auto& [block, ofSites] : byBlock) {
    const EventLog* log = witnessLog().logOf(block);
    if (log == nullptr || log->events.empty()) continue;
    BlockFlow flow(launch(), map(), code, *log, replay::ThreadFlow::Detail::NonFinite);
    NanTracer tracer(flow, code);

    for (const std::set<NanWrite>* writes : ofSites) {
      for (const NanWrite& write : writesToFollow(*writes, *log)) {
        // If the log ends before the write, a NaN that the thread made by then is taken to be the one that it wrote.
        const std::span<const uint32_t> events = flow.eventsOf(write.thread);
        const bool isCutShort = events.empty() || !flow.siteAt(events.back()).endsThread();
        std::optional<NanOrigin> origin = originOfOutput(flow, tracer, write.thread, write.address);
        if (!origin && isCutShort && reported.empty()) origin = tracer.firstMadeBy(write.thread);

        if (!origin || !reported.insert(flow.instructionOf(origin->step.ref).line).second) continue;
        findings.push_back(describe(flow, *origin, write));
      }
    }
  }
}

}  // namespace

std::unique_ptr<Observer> makeNotANumberCheck(const ObserverContext& context) {
  const auto computesWithFloats = [](const Instruction& instruction) {
    const std::string& name = instruction.mnemonic;
    const bool computes = instruction.op == Op::Atomic || (instruction.op == Op::Compute && !name.starts_with("mov"));
    return computes && (name.ends_with("f32") || name.ends_with("f64") || name.ends_with("f16"));
  };
  if (!context.options.checksCooperation ||
      std::ranges::none_of(context.launch.program.instructions, computesWithFloats)) {
    return nullptr;
  }
  return std::make_unique<NotANumberCheck>(context);
}

}  // namespace warpwalk::analysis
