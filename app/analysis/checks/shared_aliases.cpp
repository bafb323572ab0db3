#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>

#include "analysis/observer_list.hpp"
#include "analysis/running_blocks.hpp"
#include "analysis/witnesses.hpp"
#include "base/text.hpp"

namespace warpwalk::analysis {
namespace {

/// A set of Program::dynamicSharedNames, with one bit for each. Names beyond its width are not checked.
using NameSet = uint32_t;
constexpr uint32_t kMostNames = 32;

/// Returns, for each site, the index of the one name through which it accesses dynamic shared memory, or kNone. This
/// follows the names' addresses through the registers and the thread's variables.
std::vector<uint32_t> dynamicNamesOfSites(const Program& program) {
  std::vector<NameSet> registers(program.registerBytes.size());
  for (uint32_t name = 0; name < std::min(size32(program.dynamicSharedNames), kMostNames); ++name) {
    for (const uint32_t index : program.dynamicSharedNames[name].registers) registers[index] |= NameSet{1} << name;
  }
  const auto namesIn = [&](Operand operand) { return operand.isRegister() ? registers[operand.index()] : 0; };

  // Repeat until a fixed point is reached.
  std::map<int64_t, NameSet> frame;
  bool grew = true;
  const auto widen = [&](NameSet& known, NameSet more) {
    grew = grew || (more & ~known) != 0;
    known |= more;
  };
  while (grew) {
    grew = false;
    for (const Instruction& instruction : program.instructions) {
      NameSet names = instruction.op == Op::LoadFrame ? frame[instruction.offset] : 0;
      if (instruction.op == Op::Compute || instruction.op == Op::StoreFrame) {
        for (const Operand& input : instruction.inputs) names |= namesIn(input);
      }
      if (instruction.op == Op::StoreFrame) widen(frame[instruction.offset], names);
      for (const uint32_t result : instruction.results) widen(registers[result], names);
    }
  }

  std::vector<uint32_t> sites(program.sites.size(), kNone);
  for (const Instruction& instruction : program.instructions) {
    if (instruction.site == kNone || !program.sites[instruction.site].isAccess()) continue;
    const NameSet names = namesIn(instruction.inputs.at(0));
    if (std::has_single_bit(names)) sites[instruction.site] = std::countr_zero(names);
  }
  return sites;
}

/// Finds `extern __shared__` arrays that overwrite each other: a byte is written through one name, then through
/// another, and is then read through the first.
class SharedAliasCheck final : public Observer {
 public:
  explicit SharedAliasCheck(const ObserverContext& context)
      : Observer(context), names_(dynamicNamesOfSites(context.launch.program)), blocks_(context.launch) {}

  void consume(const EventLog& batch) override;
  void consumeDigest(const BlockDigest& /*digest*/) override {}  // The block has passed this check already.
  void report(std::vector<Finding>& findings) override;
  [[nodiscard]] bool suspects(uint32_t block) const override {
    return std::ranges::any_of(pairs_,
                               [&](const auto& entry) { return entry.second.reads.first().thread.block == block; });
  }

 private:
  struct Byte {
    NameSet writers = 0;    ///< The names through which the block has written it.
    uint32_t site = kNone;  ///< The site of the latest write.
  };

  /// What was read through one of two names, after it had been written through the other.
  struct NamePair {
    Witnesses reads;             ///< The reads of values that had been overwritten.
    uint32_t writeSite = kNone;  ///< What overwrote the value of the first witness.
    /// One name read what only the other had written, so the code means them to be the same memory.
    bool isDeliberate = false;
  };

  void checkRead(const Event& event, uint32_t lane, uint64_t address, const Byte& byte);
  [[nodiscard]] const DynamicSharedName& nameAt(uint32_t site) const {
    return launch().program.dynamicSharedNames[names_[site]];
  }
  /// Whether the code is done with one of two names before it first uses the other.
  [[nodiscard]] bool takeTurns(NameSet pair) const;
  /// Returns the two names of a finding's conflicting accesses, or none unless they are different ones.
  [[nodiscard]] NameSet namesInConflict(const Finding& finding) const;
  [[nodiscard]] bool areAliasedByMistake(NameSet pair) const;
  /// With `races`, the read was not seen to get the other name's value, but nothing keeps it from that.
  [[nodiscard]] Finding describe(const ThreadAtSite& read, uint32_t writeSite, bool races) const;

  std::vector<uint32_t> names_;  ///< The name of each site.
  RunningBlocks<std::vector<Byte>> blocks_;
  std::map<NameSet, NamePair> pairs_;
};

void SharedAliasCheck::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    const Site& site = siteOf(event);
    if (site.endsThread()) blocks_.endThreads(event, [](const std::vector<Byte>&) {});
    if (!site.isAccess()) continue;

    const uint32_t name = names_[event.site];
    batch.forEachRun(event, site.bytes, [&](const AccessRun& run) {
      if (spaceOf(run.address()) != Space::Shared || !map().arrayAt(run.address())->dynamic) return;
      Byte* bytes = blocks_.of(event.block, size_t{launch().sharedBytes}).data() + offsetOf(run.address());

      for (uint32_t i = 0; site.kind != SiteKind::Store && name != kNone && i < run.count; ++i) {
        for (const Byte& byte : std::span(bytes + size_t{i} * run.stride, site.bytes)) {
          if (byte.site != kNone && names_[byte.site] != name) checkRead(event, run.lane + i, run.address(i), byte);
        }
      }
      if (site.kind == SiteKind::Load) return;

      // A write whose name is not known may be through either, so it wipes what was known of its bytes.
      for (Byte& byte : std::span(bytes, run.bytes)) {
        byte = name == kNone ? Byte{} : Byte{byte.writers | NameSet{1} << name, event.site};
      }
    });
  }
}

void SharedAliasCheck::checkRead(const Event& event, uint32_t lane, uint64_t address, const Byte& byte) {
  const NameSet reader = NameSet{1} << names_[event.site];
  NamePair& pair = pairs_[reader | NameSet{1} << names_[byte.site]];
  if ((byte.writers & reader) == 0) {
    pair.isDeliberate = true;
    return;
  }

  pair.reads.add(event, lane, address);
  const ThreadAtSite first = pair.reads.first();
  if (first.site == event.site && first.thread == event.threadOf(lane) && first.address == address) {
    pair.writeSite = byte.site;
  }
}

Finding SharedAliasCheck::describe(const ThreadAtSite& read, uint32_t writeSite, bool races) const {
  const Program& program = launch().program;
  const Array& victim = nameAt(read.site).array;
  const Array& intruder = nameAt(writeSite).array;
  const auto elementOf = [&](const Array& array) {
    return fmt::format("{}[{}]", array.name, array.elementAt(offsetOf(read.address)));
  };

  const SourceLine readLine = siteAt(read.site).line;
  const SourceLine writeLine = siteAt(writeSite).line;
  Finding finding{.kind = FindingKind::SharedAlias,
                  .file = program.files[writeLine.file],
                  .lines = {writeLine.line},

                  .site = read.site,
                  .witness = read.thread,
                  .address = read.address,
                  .array = map().arrayAt(read.address)->name,
                  .leadLine = writeLine.line};
  finding.text = fmt::format(
      "writing {0} overwrites {1}, because all extern __shared__ arrays start at the same address. {2} reads {3} "
      "on {4}, and {6} what was written to {5}.",
      intruder.name, victim.name, capitalised(launch().nameOf(read.thread)), elementOf(victim),
      program.lineName(readLine, writeLine), elementOf(intruder), races ? "may get" : "gets");
  finding.hint = fmt::format(
      "Declare only one extern __shared__ array, and let the other start behind it, as in {0}* {1} = ({0}*)&{2}[n], "
      "where n is the length of {2}. The launch must give the bytes for both.",
      intruder.element.name, intruder.name, victim.name);

  const auto addRemark = [&](SourceLine line, Remark remark) {
    if (line.line == 0 || line.file != writeLine.file) return;
    remark.line = line.line;
    finding.addLine(line.line);
    finding.remarks.push_back(std::move(remark));
  };
  addRemark(nameAt(read.site).line, {0, victim.name, victim.name + " starts where the dynamic shared memory does"});
  addRemark(nameAt(writeSite).line, {0, intruder.name, intruder.name + " starts there too"});
  addRemark(writeLine, {0, intruder.name, "this overwrites " + elementOf(victim), /*assigned=*/true});
  addRemark(readLine, {0, victim.name, fmt::format("{} reads {}", launch().nameOf(read.thread), elementOf(victim))});
  return finding;
}

bool SharedAliasCheck::takeTurns(NameSet pair) const {
  uint32_t previous = kNone;
  uint32_t changes = 0;
  for (uint32_t site = 0; site < names_.size(); ++site) {
    if (names_[site] == kNone || (pair >> names_[site] & 1) == 0) continue;
    if (previous != kNone && names_[site] != names_[previous]) {
      // In one statement, or in one loop, both are in use at once.
      const uint32_t loop = siteAt(previous).loop;
      const bool inOneLoop = loop != kNone && launch().program.loopHolds(loop, site);
      if (++changes > 1 || inOneLoop || siteAt(site).line == siteAt(previous).line) return false;
    }
    previous = site;
  }
  return true;
}

NameSet SharedAliasCheck::namesInConflict(const Finding& finding) const {
  if (!finding.conflictingAccess) return 0;
  const uint32_t one = names_[finding.site];
  const uint32_t other = names_[finding.conflictingAccess->site];
  return one == kNone || other == kNone || one == other ? 0 : NameSet{1} << one | NameSet{1} << other;
}

bool SharedAliasCheck::areAliasedByMistake(NameSet pair) const {
  return pair != 0 && !takeTurns(pair) && !(pairs_.contains(pair) && pairs_.at(pair).isDeliberate);
}

void SharedAliasCheck::report(std::vector<Finding>& findings) {
  // With three names, the cause and the fix are still the same, so there is one finding.
  std::optional<Finding> alias;
  for (const auto& [names, pair] : pairs_) {
    if (!areAliasedByMistake(names) || (alias && alias->site < pair.reads.site())) continue;
    alias = describe(pair.reads.first(), pair.writeSite, /*races=*/false);
    alias->count = pair.reads.threadCount();
  }

  // A race between a read of one name and a write of the other shows the same mistake, in whatever order they ran.
  for (const Finding& race : findings) {
    if (alias || !areAliasedByMistake(namesInConflict(race))) continue;
    ThreadAtSite read = race.witnessAtSite();
    ThreadAtSite write = *race.conflictingAccess;
    if (siteAt(read.site).kind != SiteKind::Load) std::swap(read, write);
    if (siteAt(read.site).kind == SiteKind::Load) alias = describe(read, write.site, /*races=*/true);
  }

  std::erase_if(findings, [&](const Finding& each) {
    return alias && each.otherArrays.empty() && areAliasedByMistake(namesInConflict(each));
  });
  for (Finding& race : findings) {
    if (namesInConflict(race) == 0) continue;
    race.text += fmt::format(" {} and {} are the same memory, as all extern __shared__ arrays are.",
                             nameAt(race.site).array.name, nameAt(race.conflictingAccess->site).array.name);
  }
  if (alias) findings.push_back(std::move(*alias));
}

}  // namespace

std::unique_ptr<Observer> makeSharedAliasCheck(const ObserverContext& context) {
  if (!context.options.checksCooperation || context.launch.program.dynamicSharedNames.size() < 2) return nullptr;
  return std::make_unique<SharedAliasCheck>(context);
}

}  // namespace warpwalk::analysis
