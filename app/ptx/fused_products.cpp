#include "ptx/fused_products.hpp"

#include <algorithm>

#include "ptx/register_uses.hpp"

namespace warpwalk::ptx {
namespace {

/// Returns what follows the name, as ".f32" does in "mul.f32", if the instruction is this floating-point operation and
/// names no rounding mode. Otherwise the result is empty.
std::string_view fusableFormOf(const Instruction& instruction, std::string_view name) {
  std::string_view form = instruction.mnemonic;
  if (instruction.op != Op::Compute || !form.starts_with(name)) return {};
  form.remove_prefix(name.size());
  const bool isFloat = (form.starts_with(".f") || form.starts_with(".bf")) && form.find(".sat") == form.npos;
  return isFloat ? form : std::string_view();
}

std::string_view formOfProduct(const Instruction& instruction) { return fusableFormOf(instruction, "mul"); }

std::string_view formOfSum(const Instruction& instruction) {
  return fusableFormOf(instruction, instruction.mnemonic.starts_with("sub") ? "sub" : "add");
}

/// Whether all that read the result of a product are sums later in its basic block, where its factors still hold.
bool isOnlySummed(const Program& program, uint32_t index, const RegisterUses& uses,
                  const std::vector<uint32_t>& blockOf) {
  const Instruction& product = program.instructions[index];
  const std::vector<uint32_t>& readers = uses.readers[product.results[0]];
  if (uses.writers[product.results[0]].size() != 1 || readers.empty()) return false;

  const auto isLaterSum = [&](uint32_t reader) {
    return reader > index && blockOf[reader] == blockOf[index] &&
           formOfSum(program.instructions[reader]) == formOfProduct(product);
  };
  const auto isOverwritten = [&](const Operand& factor) {
    const auto isBetween = [&](uint32_t writer) { return writer >= index && writer < readers.back(); };
    return factor.isRegister() && std::ranges::any_of(uses.writers[factor.index()], isBetween);
  };
  return std::ranges::all_of(readers, isLaterSum) && std::ranges::none_of(product.inputs, isOverwritten);
}

/// Makes an instruction of warpwalk's own, whose result is a new register as wide as that of `served`.
Instruction helperFor(Program& program, const Instruction& served, std::string mnemonic, std::vector<Operand> inputs) {
  const uint32_t result = append(program.registerBytes, program.registerBytes[served.results[0]]);
  return {.mnemonic = std::move(mnemonic), .results = {result}, .inputs = std::move(inputs), .added = true};
}

}  // namespace

bool mayFuseProducts(const Program& program) {
  const auto has = [&](auto formOf) {
    return std::ranges::any_of(program.instructions, [&](const Instruction& each) { return !formOf(each).empty(); });
  };
  return has(formOfProduct) && has(formOfSum);
}

uint32_t logRoundingOfProducts(Program& program) {
  const uint32_t site = append(program.sites, {.kind = SiteKind::Opaque, .columns = 1});
  std::map<uint32_t, std::vector<Instruction>> probes;
  for (uint32_t index = 0; index < program.instructions.size(); ++index) {
    const Instruction& product = program.instructions[index];
    const std::string form(formOfProduct(product));
    if (form.empty()) continue;

    // A fused a * b - round(a * b) is what the rounding lost.
    std::vector<Instruction>& probe = probes[index];
    const auto latest = [&] { return Operand::ofRegister(probe.back().results[0]); };
    probe.push_back(helperFor(program, product, product.mnemonic, product.inputs));
    probe.push_back(helperFor(program, product, "neg" + form, {latest()}));
    probe.push_back(helperFor(program, product, "fma.rn" + form, {product.inputs[0], product.inputs[1], latest()}));
    probe.back().site = site;
  }
  program.insertBefore(std::move(probes));
  return site;
}

void fuseProducts(Program& program) {
  std::vector<Instruction>& instructions = program.instructions;
  const RegisterUses uses(program);
  std::vector<uint32_t> blockOf;
  for (const bool starts : program.basicBlockStarts()) blockOf.push_back(starts ? size32(blockOf) : blockOf.back());

  std::map<uint32_t, uint32_t> productIn;
  for (uint32_t index = 0; index < instructions.size(); ++index) {
    if (formOfProduct(instructions[index]).empty() || !isOnlySummed(program, index, uses, blockOf)) continue;
    productIn[instructions[index].results[0]] = index;
    instructions[index].added = true;
  }
  const auto isProduct = [&](const Operand& term) { return term.isRegister() && productIn.contains(term.index()); };

  std::map<uint32_t, std::vector<Instruction>> negations;
  for (uint32_t index = 0; index < instructions.size(); ++index) {
    Instruction& sum = instructions[index];
    const std::string form(formOfSum(sum));
    if (form.empty() || std::ranges::none_of(sum.inputs, isProduct)) continue;

    // Of two products, the first is fused, and the hardware still has to compute the second.
    const size_t fused = isProduct(sum.inputs[0]) ? 0 : 1;
    const Operand other = sum.inputs[1 - fused];
    const std::vector<Operand> factors = instructions[productIn[sum.inputs[fused].index()]].inputs;
    if (isProduct(other)) instructions[productIn[other.index()]].added = false;
    sum.inputs = {factors[0], factors[1], other};

    if (sum.mnemonic.starts_with("sub")) {
      Operand& subtracted = sum.inputs[fused == 0 ? 2 : 0];
      negations[index] = {helperFor(program, sum, "neg" + form, {subtracted})};
      subtracted = Operand::ofRegister(negations[index][0].results[0]);
    }
    sum.mnemonic = "fma.rn" + form;
  }
  program.insertBefore(std::move(negations));
}

}  // namespace warpwalk::ptx
