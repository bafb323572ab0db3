#include "runtime/checks/host_buffers.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace warpwalk::runtime {
namespace {

using source::TokenSpan;

/// A size may be worked out in a variable, from another variable, and so on this many times.
constexpr int kMostSizeVariables = 3;

/// A `sizeof` that does not measure the data.
struct WrongSize {
  TokenSpan operand;
  bool ofVector = false;  ///< The operand is a std::vector, and not a pointer.
};

/// Finds a `sizeof` of a pointer, a pointer type or a vector in an expression of the function that makes `call`.
std::optional<WrongSize> wrongSizeIn(Context& context, const stand_in::Call& call, TokenSpan expression,
                                     int variablesLeft) {
  for (size_t index = 0; index < expression.size(); ++index) {
    if (expression[index] != "sizeof" || index + 1 == expression.size()) {
      const bool isMember = index > 0 && source::isOneOf(expression[index - 1], {".", ">"});
      if (variablesLeft == 0 || !source::isName(expression[index]) || isMember) continue;
      const TokenSpan value = context.source.valueOf(expression[index], context.places.of(call.frames));
      if (const auto wrong = wrongSizeIn(context, call, value, variablesLeft - 1)) return wrong;
      continue;
    }

    // The operand is in brackets, or else it is a name that no subscript or member follows.
    TokenSpan operand = expression.subspan(index + 1, 1);
    if (operand[0] == "(") {
      const size_t closing = source::closingOf(expression, index + 1);
      operand = expression.subspan(index + 2, closing - index - 2);
      index = closing;
    } else if (index + 2 < expression.size() && source::isOneOf(expression[index + 2], {"[", ".", "-"})) {
      continue;
    }

    if (operand.size() > 1 && operand.back() == "*") return WrongSize{operand};
    if (source::joined(operand).ends_with(".data()")) return WrongSize{operand};
    const auto declared = context.variables.lookUp(operand, call);
    if (declared && (declared->isPointer || declared->isVector)) return WrongSize{operand, declared->isVector};
  }
  return std::nullopt;
}

/// Whether the call is known to work on data other than pointers. `pointers` are its arguments before the size.
bool worksOnPlainData(Context& context, const stand_in::Call& call, std::span<const TokenSpan> pointers,
                      bool allocates) {
  bool anyIsPlain = false;
  for (const TokenSpan written : pointers) {
    TokenSpan argument = withoutCasts(written);
    const bool takesAddress = !argument.empty() && argument[0] == "&";
    if (takesAddress) argument = withoutCasts(argument.subspan(1));
    const auto declared = context.variables.lookUp(argument, call);
    if (!declared) continue;

    // An allocating call takes the address of its result. Any other call that takes a pointer's address copies it.
    const Pointee::Kind kind = declared->pointee.kind;
    if (kind == Pointee::Kind::Pointer || (takesAddress && declared->isPointer && !allocates)) return false;
    anyIsPlain = anyIsPlain || (declared->isPointer && kind != Pointee::Kind::Unknown);
  }
  return anyIsPlain;
}

/// Adds the finding, and returns its hint.
std::string reportWrongSize(Context& context, const HostPlace& place, const WrongSize& wrong) {
  const std::string measured = source::joined(wrong.operand);
  const std::string element = measured.ends_with('*') ? measured.substr(0, measured.size() - 1) : "*" + measured;
  std::string text = "That is the size of a pointer, 8 bytes, and not of the data.";
  std::string hint = fmt::format(
      "Use sizeof({}), multiplied by the number of elements. An array parameter is a pointer too.", trim(element));
  if (wrong.ofVector) {
    text = "That is the size of the vector's three pointers, and not of its data.";
    hint = fmt::format("Use {0}.size() * sizeof({0}[0]).", measured);
  }

  Finding finding =
      findingAt(place, FindingKind::PointerSize,
                fmt::format("{} gets its size from sizeof({}). {}", context.function, measured, text), hint);
  finding.remarks = {{place.line, "sizeof", wrong.ofVector ? "the same for any length" : "always 8"}};

  // One wrong sizeof is usually repeated in several calls, which is one mistake.
  context.journal.addToCause(measured, std::move(finding));
  return hint;
}

/// Checks the calls of one function on the line that `call` returns to. Its size is the argument `sizeArgument`, or
/// if that is not given, the last one.
std::optional<SizeMistake> checkSizesAt(Context& context, const stand_in::Call& call, const std::string& function,
                                        std::optional<size_t> sizeArgument, bool allocates) {
  const HostPlace place = context.places.of(call.frames);
  const auto [entry, isNew] = context.sizesChecked.try_emplace({place, function});
  std::optional<SizeMistake>& mistake = entry->second;
  if (!isNew) return mistake;

  for (const HostSource::Arguments& arguments : context.source.callsAt(place, function)) {
    const size_t size = sizeArgument.value_or(arguments.size() - 1);
    if (size >= arguments.size()) continue;
    const std::optional<WrongSize> wrong = wrongSizeIn(context, call, arguments[size], kMostSizeVariables);
    if (wrong && worksOnPlainData(context, call, std::span(arguments).first(size), allocates)) {
      mistake = {place, reportWrongSize(context, place, *wrong), allocates};
    }
  }
  return mistake;
}

/// Checks the calls on the line from which the function that makes the current call was called.
std::optional<SizeMistake> checkCallersSizes(Context& context, bool allocates) {
  stand_in::Call outer = context.call;
  const auto own =
      std::ranges::find_if(outer.frames, [&](uint64_t frame) { return context.places.of({frame}).line != 0; });
  if (own == outer.frames.end()) return std::nullopt;
  std::fill(std::shift_left(outer.frames.begin(), outer.frames.end(), own + 1 - outer.frames.begin()),
            outer.frames.end(), 0);

  const TokenSpan line = context.source.lineAt(context.places.of(outer.frames));
  for (size_t index = 0; index + 1 < line.size(); ++index) {
    if (!source::isName(line[index]) || line[index + 1] != "(" || line[index].starts_with("cuda")) continue;
    if (auto mistake = checkSizesAt(context, outer, std::string(line[index]), std::nullopt, allocates)) return mistake;
  }
  return std::nullopt;
}

}  // namespace

uint64_t checkHostBuffer(Context& context, uint64_t pointer, uint64_t bytes, std::string_view verb) {
  HostVariables::Extent extent;
  if (const stand_in::HeapBlock block = context.child.heapBlockAt(pointer); block.bytes != 0) {
    extent = {"", block.address, block.bytes};
  } else if (const auto variable = context.variables.extentAt(pointer, context.call)) {
    extent = *variable;
  } else {
    return bytes;
  }

  const uint64_t offset = pointer - extent.address;
  if (bytes <= extent.bytes - offset) return bytes;

  const bool onHeap = extent.name.empty();
  std::string hint = "Make the host's array as large as the copy, or copy less. The size counts bytes.";
  if (context.function.find("2D") != std::string::npos) {
    hint =
        "Check the pitch that is given for the host's side. For a plain array it is the width of a row in bytes, and "
        "not the pitch from cudaMallocPitch.";
  } else if (onHeap) {
    hint =
        "malloc counts bytes, so multiply by sizeof there too. With new, write the count in square brackets. A "
        "std::vector needs its size before the copy. Rows that were allocated one by one need a copy each.";
  } else if (context.variables.pointerAt(pointer, context.call)) {
    hint = fmt::format(
        "The call is given the address of {}, and not of the data that it points to. Leave out the &, or "
        "for a container, use data().",
        extent.name);
  }

  Finding finding = findingAt(
      context.place(), FindingKind::InvalidCopy,
      fmt::format("{} {} {}{} of {}, which has only {}. CUDA does not notice, and {} whatever lies behind it. warpwalk "
                  "copies only what fits.",
                  context.function, verb, counted(bytes, "byte"),
                  offset == 0 ? "" : fmt::format(" from byte {}", offset),
                  onHeap ? "a host buffer" : "the host variable " + extent.name, grouped(extent.bytes), verb),
      std::move(hint));
  finding.remarks = {
      {context.place().line, "", fmt::format("{} {} too many", verb, counted(offset + bytes - extent.bytes, "byte"))}};

  blameWrongSize(finding, context.wrongSizeOfCall);

  // Arrays that are too small in the same way are one mistake, however often they are copied.
  context.journal.addToCause(fmt::format("{} {}", extent.name, extent.bytes), std::move(finding));
  return extent.bytes - offset;
}

void checkPointerSize(Context& context, size_t sizeArgument) {
  const bool allocates = sizeArgument == 1;
  std::optional<SizeMistake>& mistake = context.wrongSizeOfCall;
  mistake = checkSizesAt(context, context.call, context.function, sizeArgument, allocates);

  // A helper such as download(to, from, bytes) only passes its size on, so a size of one pointer is its caller's.
  if (!mistake && context.call.words[sizeArgument] == sizeof(void*)) mistake = checkCallersSizes(context, allocates);
  if (!mistake || allocates) return;

  const uint64_t destination = context.call.words[0];
  Allocation* buffer = context.modules.variableAt(destination);
  if (buffer == nullptr) buffer = context.memory.near(destination);
  if (buffer != nullptr && !buffer->wrongSize) buffer->wrongSize = mistake;
}

}  // namespace warpwalk::runtime
