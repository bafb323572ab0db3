#include "runtime/libraries/operand.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "runtime/calls/copy_sides.hpp"
#include "runtime/checks/missing_sync.hpp"
#include "runtime/libraries/library.hpp"

namespace warpwalk::runtime {
namespace {

/// Whether the host code allocated just as many elements as the operand has, but as floating-point numbers of another
/// size. A buffer that is carved into pieces of several types does not look like that.
bool hasOtherType(const Allocation& buffer, const Operand& operand) {
  const Pointee& declared = buffer.hostPointee;
  const bool isHalf = declared.kind == Pointee::Kind::Struct && declared.bytes == bytesOf(Number::Half);
  return (declared.kind == Pointee::Kind::Floating || isHalf) && declared.bytes != bytesOf(operand.type) &&
         operand.pointer == buffer.pointer() && operand.rows * operand.columns * declared.bytes == buffer.array.bytes;
}

std::string otherTypeHint(const Allocation& buffer, const Operand& operand) {
  return fmt::format("The library converts nothing. Name the type that {} has, or convert it to {} first.",
                     buffer.name(), spellingOf(operand.type));
}

/// Guesses why an operand does not fit into the `room` bytes that its buffer has from there on.
std::string overrunHint(const Allocation& buffer, const Operand& operand, uint64_t room) {
  const uint64_t elements = operand.rows * operand.columns;
  if (hasOtherType(buffer, operand)) return otherTypeHint(buffer, operand);

  if (elements <= room / bytesOf(operand.type)) {
    if (!operand.isVector()) return operand.leadingDimensionHint();
    return fmt::format("{} counts elements, and not bytes. It is 1 if they lie next to each other.", operand.stepName);
  }
  if (elements == room) {
    return fmt::format(
        "This call counts elements, and an allocation counts bytes. Only the allocation's size needs sizeof({}).",
        spellingOf(operand.type));
  }
  return "Compare the call's sizes with the allocation, and check the order of the arguments.";
}

}  // namespace

uint64_t Operand::span() const {
  const auto real = [](uint64_t count) { return static_cast<double>(count); };
  if ((real(columns - 1) * real(distance()) + real(rows)) * real(bytesOf(type)) > kImpossibleBytes) return UINT64_MAX;
  return ((columns - 1) * distance() + rows) * bytesOf(type);
}

void Operand::forEachRun(uint64_t offset, const std::function<void(WrittenSpan)>& visit) const {
  if (distance() <= rows) return visit({offset, offset + span()});
  for (uint64_t column = 0; column < columns; ++column) {
    const uint64_t first = offset + column * distance() * bytesOf(type);
    visit({first, first + rows * bytesOf(type)});
  }
}

std::string Operand::description() const {
  const std::string size =
      isVector() ? "has " + counted(columns, "element") : fmt::format("is {} = {} x {}", shape, rows, columns);
  return fmt::format("{} {}{}", name, size, stepName.empty() ? "" : fmt::format(", with {} = {}", stepName, step));
}

std::string Operand::leadingDimensionHint() const {
  const std::string rule = fmt::format(
      "cuBLAS stores a matrix column by column, and {} counts the elements from one column to the next. Without "
      "padding, "
      "that is the number of rows",
      stepName);
  if (step != static_cast<int64_t>(columns) || rowMajorAdvice.empty()) return rule + '.';
  return fmt::format("{}, and not the length of a row. {}", rule, rowMajorAdvice);
}

void skipCall(Context& context, FindingKind kind, const std::string& why, std::string hint, const Allocation* buffer) {
  Finding finding = findingAt(context.place(), kind,
                              fmt::format("{} {}. warpwalk skips the call.", context.function, why), std::move(hint));
  if (buffer != nullptr && buffer->place != context.place()) {
    pointOut(finding, context.place(), "");
    pointOut(finding, buffer->place, buffer->name() + " is allocated here");
  }
  if (buffer != nullptr) blameWrongSize(finding, buffer->wrongSize);
  context.journal.addFinding(context.call.frames, std::move(finding));
  throw CallEnded(0);
}

Allocation& bufferOfOperand(Context& context, const Operand& operand, std::string_view verb) {
  Allocation* buffer = context.memory.near(operand.pointer);
  if (buffer == nullptr && operand.pointer != 0 && isHostAddress(operand.pointer)) {
    skipCall(context, FindingKind::InvalidPointer,
             fmt::format("is given host memory for {}, which the GPU cannot use", operand.name),
             fmt::format("The library {} {} on the device. Give it a pointer from cudaMalloc, and move the data with "
                         "cudaMemcpy.",
                         verb, operand.name));
  }
  if (buffer == nullptr) {
    skipCall(context, FindingKind::InvalidPointer,
             fmt::format("is given a pointer for {} that {}", operand.name,
                         operand.pointer == 0 ? "is null" : "points to no memory"),
             "Check that the pointer was allocated, and that the allocation worked.");
  }
  if (buffer->array.freed) {
    skipCall(context, FindingKind::InvalidPointer,
             fmt::format("is given {} for {}, and that is freed already", buffer->name(), operand.name),
             "Free a buffer only after its last use.", buffer);
  }

  const uint64_t size = bytesOf(operand.type);
  const uint64_t offset = operand.pointer - buffer->pointer();
  if (offset > buffer->array.bytes) {
    skipCall(context, FindingKind::OutOfBounds,
             fmt::format("is given a pointer for {} that lies outside {}", operand.name, buffer->name()),
             "What is added to a pointer counts elements, and not bytes. So does the stride of a batch.", buffer);
  }
  if (const uint64_t room = buffer->array.bytes - offset; operand.span() > room) {
    const std::string need = operand.span() == UINT64_MAX ? "more than any memory" : counted(operand.span(), "byte");
    skipCall(context, FindingKind::OutOfBounds,
             fmt::format("{} past the end of {}. {}. As {}, that takes {}, and there is room for {}{}", verb,
                         buffer->name(), capitalised(operand.description()), spellingOf(operand.type), need,
                         grouped(room), offset == 0 ? "" : fmt::format(" from byte {} on", grouped(offset))),
             overrunHint(*buffer, operand, room), buffer);
  }
  if (operand.pointer % size != 0) {
    skipCall(context, FindingKind::Misaligned,
             fmt::format("is given a pointer for {} that is not a multiple of {} bytes", operand.name, size),
             "Add whole elements to the pointer that the allocation gave.", buffer);
  }

  if (hasOtherType(*buffer, operand)) {
    reportArgument(context, Severity::Warning,
                   fmt::format("{} {} as {}, and {} is declared with elements of {}", verb, operand.name,
                               spellingOf(operand.type), buffer->name(), counted(buffer->hostPointee.bytes, "byte")),
                   otherTypeHint(*buffer, operand));
  }
  return *buffer;
}

}  // namespace warpwalk::runtime
