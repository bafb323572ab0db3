#include "analysis/checks/bounds_cures.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"

namespace warpwalk::analysis {
namespace {

/// The name of a whole-number argument that has this value; empty if none has.
std::string parameterWorth(const Launch& launch, uint64_t value) {
  for (const Parameter& parameter : launch.program.parameters) {
    if (isInteger(parameter.type) && std::cmp_equal(launch.argument(parameter).integer(), value)) return parameter.name;
  }
  return "";
}

std::string cureForDynamicShared(const Launch& launch, const Array& array) {
  if (array.bytes == 0) {
    return fmt::format(
        "The launch gives {} no memory. Add its size in bytes as a third argument, as in <<<blocks, threads, threads * "
        "sizeof({})>>>.",
        array.name, array.element.name);
  }
  const bool forgotSize =
      array.element.size > 1 && array.length() < launch.threadsPerBlock() && array.bytes >= launch.threadsPerBlock();
  return fmt::format(
      "The launch gives {} of shared memory, which is {} for {}. {}", counted(array.bytes, "byte"),
      counted(array.length(), "element"), counted(launch.threadsPerBlock(), "thread"),
      forgotSize
          ? fmt::format("Its third argument counts bytes, not elements: multiply it by sizeof({}).", array.element.name)
          : "Raise its third argument, or keep the index below that.");
}

/// Empty if the guard does not explain it.
std::string cureForGuard(const Array& array, int64_t element, const Circumstances& witness, const std::string& length) {
  const auto& [left, sign, right, bound] = *witness.guard;
  const bool inclusive = sign == "<=" || sign == ">";
  const bool leftIsBound = std::ranges::any_of(witness.names, [&](const Circumstances::Name& name) {
    return name.name == left && name.value.integer() == bound;
  });
  if (inclusive && (leftIsBound || (left == witness.index && element == bound))) {
    return fmt::format(
        "The test {0} {1} {2} lets {0} = {3} through, and indices end one below the length: write {0} {4} {2}.", left,
        sign, right, bound, sign == "<=" ? "<" : ">=");
  }
  if (left == witness.index && std::cmp_greater(bound, array.length())) {
    return fmt::format(
        "The test {} {} {} lets indices up to {} through, and {} has only {}. Make it larger, or test against its own "
        "length.",
        left, sign, right, bound - (inclusive ? 0 : 1), array.name, counted(array.length(), "element"));
  }
  if (witness.index.empty() || witness.index == left) return "";
  return fmt::format(
      "The index {} must stay below {}, and the test {} {} {} does not see to that. Guard the access with a test of "
      "its own, or check the formula.",
      witness.index, length, left, sign, right);
}

}  // namespace

std::string cureForBounds(const Launch& launch, const Array& array, int64_t element, const Circumstances& witness) {
  const std::string& index = witness.index;
  if (element < 0) {
    // The formula leaves casts out, and a test of an unsigned one for >= 0 would always hold.
    const bool unsignedIndex = index.find("Idx.") != index.npos || index.find("Dim.") != index.npos ||
                               std::ranges::any_of(witness.names, [&](const Circumstances::Name& name) {
                                 return (name.value.type == Scalar::U32 || name.value.type == Scalar::U64) &&
                                        index.find(name.name) != index.npos;
                               });
    return index.empty()
               ? "The index is negative: guard the access with an if, so that the threads at the edge skip it."
               : fmt::format(
                     "The index {} is {}: guard the access with if ({} >= 0), so that the threads at the edge skip "
                     "it.",
                     index, element, unsignedIndex ? "(int)(" + index + ")" : index);
  }
  if (element > INT32_MAX && element <= UINT32_MAX) {
    return fmt::format(
        "The index{} is unsigned, so it wrapped round instead of becoming {}. Guard the access so that the threads at "
        "the edge skip it, testing before you subtract.",
        index.empty() ? "" : " " + index, static_cast<int32_t>(element));
  }
  if (array.dynamic) return cureForDynamicShared(launch, array);
  const std::string named = array.space == Space::Global ? parameterWorth(launch, array.length()) : "";
  const std::string length = named.empty() ? fmt::to_string(array.length()) : named;
  const bool guardsBytes = witness.guard && std::cmp_equal(witness.guard->bound, array.bytes);
  if (array.space == Space::Global && array.element.size > 1 && named.empty() &&
      (guardsBytes || !parameterWorth(launch, array.bytes).empty())) {
    return fmt::format(
        "{0} has {1} bytes, not {1} elements. cudaMalloc counts bytes: multiply the size by sizeof({2}).", array.name,
        grouped(array.bytes), array.element.name);
  }
  if (const std::string cure = witness.guard ? cureForGuard(array, element, witness, length) : ""; !cure.empty()) {
    return cure;
  }
  if (array.space == Space::Shared && launch.threadsPerBlock() > array.length()) {
    return fmt::format("A block has {} for {}: make the array larger or the block smaller.",
                       counted(launch.threadsPerBlock(), "thread"), counted(array.length(), "element"));
  }
  const std::string spare = array.space != Space::Global || launch.threadCount() <= array.length()
                                ? ""
                                : fmt::format("The launch has {} for {}", counted(launch.threadCount(), "thread"),
                                              counted(array.length(), "element"));
  if (launch.block.rank() > 1 && !spare.empty()) {
    return spare +
           ": guard the access with an if that tests each coordinate against its own size, as in if (row < rows && col "
           "< cols).";
  }
  const std::string guard =
      index.empty() || witness.names.empty() ? "" : fmt::format("guard the access with if ({} < {})", index, length);
  if (!spare.empty()) {
    return fmt::format("{}: {}.", spare,
                       guard.empty() ? "guard the access with an if, so that the spare threads skip it" : guard);
  }
  return fmt::format("The indices of {} end at {}{}.", array.name, static_cast<int64_t>(array.length()) - 1,
                     guard.empty() ? "" : ": check the formula, or " + guard);
}

}  // namespace warpwalk::analysis
