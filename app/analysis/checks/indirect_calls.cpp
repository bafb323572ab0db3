#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/checks/host_pointer.hpp"
#include "analysis/observer_list.hpp"
#include "analysis/witnesses.hpp"
#include "base/text.hpp"

namespace warpwalk::analysis {
namespace {

/// Returns the instruction that gives an operand its value before instruction `user`, through moves and additions of
/// constants. Returns null for an operand that is not a register.
const Instruction* definitionBehind(const Program& program, Operand operand, uint32_t user) {
  for (uint32_t index = user; operand.isRegister() && index-- > 0;) {
    const Instruction& instruction = program.instructions[index];
    if (std::ranges::count(instruction.results, operand.index()) == 0) continue;

    const bool moves = instruction.mnemonic.starts_with("mov") && instruction.inputs.size() == 1;
    const bool addsConstant = instruction.mnemonic.starts_with("add") && !instruction.inputs.at(1).isRegister();
    if (!moves && !addsConstant) return &instruction;
    operand = instruction.inputs[0];
  }
  return nullptr;
}

/// Whether a site loads a function's address from a virtual table: it reads a fixed slot behind a pointer that came
/// from an object, and all that happens to the result is that a call compares it with the kernel's functions.
bool readsVirtualTable(const Program& program, uint32_t site) {
  const auto load = std::ranges::find(program.instructions, site, &Instruction::site);
  if (load->op != Op::Load || program.sites[site].bytes != sizeof(uint64_t)) return false;

  const auto position = static_cast<uint32_t>(load - program.instructions.begin());
  const Instruction* table = definitionBehind(program, load->inputs[0], position);
  if (table == nullptr || table->op == Op::Compute) return false;

  // An object that is passed by value has its table's address among the arguments, but not as a parameter of its own.
  const auto isOwnParameter = [&](const Parameter& parameter) {
    return parameter.offset == table->offset && parameter.name.find('.') == std::string::npos;
  };
  if (table->op == Op::LoadParameter && std::ranges::any_of(program.parameters, isOwnParameter)) return false;

  return std::ranges::all_of(program.instructions, [&](const Instruction& user) {
    const auto isResult = [&](Operand input) { return input.isRegister() && input.index() == load->results[0]; };
    return user.mnemonic.starts_with("setp") || std::ranges::none_of(user.inputs, isResult);
  });
}

/// Explains the calls through a pointer that matches none of the kernel's functions. Other checks see such a call as a
/// trap, often after a bad load of the pointer. This one replaces their findings by one that names the cause.
class IndirectCallCheck final : public Observer {
 public:
  using Observer::Observer;

  void consume(const EventLog& batch) override;
  void consumeDigest(const BlockDigest& /*digest*/) override {}  // No thread of the block trapped.
  void report(std::vector<Finding>& findings) override;

 private:
  /// Returns the finding about the skipped load that gave a call its pointer, or null if there is none.
  [[nodiscard]] Finding* badLoadBefore(const Witnesses& callers, std::vector<Finding>& findings) const;
  [[nodiscard]] Finding describeHostObject(const Witnesses& callers, const Finding& load) const;
  [[nodiscard]] Finding describeBadPointer(const Witnesses& callers) const;

  std::map<uint32_t, Witnesses> callers_;  ///< The threads that called no function, by site.
};

void IndirectCallCheck::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    if (!siteOf(event).operation.callsNoFunction) continue;
    for (const uint32_t lane : Lanes{event.lanes}) callers_[event.site].add(event, lane);
  }
}

Finding* IndirectCallCheck::badLoadBefore(const Witnesses& callers, std::vector<Finding>& findings) const {
  const auto load = std::ranges::find_if(findings, [&](const Finding& each) {
    if (!each.skipsAccesses() || each.site >= callers.site() || siteAt(each.site).kind != SiteKind::Load) return false;
    return std::ranges::count(each.lines, siteAt(callers.site()).line.line) != 0;
  });
  return load != findings.end() ? &*load : nullptr;
}

Finding IndirectCallCheck::describeHostObject(const Witnesses& callers, const Finding& load) const {
  Finding finding = load;
  finding.text = fmt::format(
      "{} called a virtual function of an object that was made on the host. Such an object points to the host's table "
      "of virtual functions, which a kernel cannot use. {}.",
      counted(callers.threadCount(), "thread"), callers.firstText(launch()));
  finding.remarks = {{siteAt(load.site).line.line, "", "this call looks the function up in host memory"}};
  finding.hint =
      "Copying the object does not help, and nor does managed memory. Pass the kernel the plain data and make the "
      "object there, as a local variable or with placement new. Or use a template in place of virtual functions.";
  return finding;
}

Finding IndirectCallCheck::describeBadPointer(const Witnesses& callers) const {
  Finding finding =
      callers.finding(launch(), FindingKind::InvalidPointer,
                      fmt::format("called a function through a pointer that points to no function on the device. {}.",
                                  callers.firstText(launch())));
  finding.hint =
      "The pointer is null, or it was made on the host: a function's address in host code is of no use in a kernel. "
      "Take the address in device code, as in __device__ Op p = f;, and fetch p with cudaMemcpyFromSymbol.";
  return finding;
}

void IndirectCallCheck::report(std::vector<Finding>& findings) {
  for (const auto& [site, callers] : callers_) {
    std::erase_if(findings,
                  [&](const Finding& each) { return each.kind == FindingKind::Assertion && each.site == site; });

    Finding* load = badLoadBefore(callers, findings);
    if (load == nullptr) {
      findings.push_back(describeBadPointer(callers));
    } else if (isHostPointer(load->address) && readsVirtualTable(launch().program, load->site)) {
      *load = describeHostObject(callers, *load);
    }
  }
}

}  // namespace

std::unique_ptr<Observer> makeIndirectCallCheck(const ObserverContext& context) {
  const auto isBadCall = [](const Site& site) { return site.operation.callsNoFunction; };
  if (std::ranges::none_of(context.launch.program.sites, isBadCall)) return nullptr;
  return std::make_unique<IndirectCallCheck>(context);
}

}  // namespace warpwalk::analysis
