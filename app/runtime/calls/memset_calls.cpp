// The calls that set memory.
#include <fmt/format.h>

#include "base/text.hpp"
#include "runtime/calls/calls.hpp"
#include "runtime/calls/copy_sides.hpp"
#include "runtime/calls/work.hpp"
#include "runtime/checks/host_buffers.hpp"

namespace warpwalk::runtime {
namespace {

/// If the source gives cudaMemset a floating-point number other than zero, returns it. The call gets only an int.
std::optional<std::string> floatingValueOfCall(Context& context) {
  const auto& calls = context.source.callsAt(context.place(), context.function);
  const bool isPlainForm = context.function == "cudaMemset" || context.function == "cudaMemsetAsync";
  if (!isPlainForm || calls.size() != 1 || calls[0].size() < 2) return std::nullopt;

  source::TokenSpan value = calls[0][1];
  if (value.size() == 1 && source::isName(value[0])) {
    const auto declared = context.variables.lookUp(value, context.call);
    if (!declared || declared->pointee.kind != Pointee::Kind::Floating) return std::nullopt;
    value = context.source.valueOf(value[0], context.place());
  }

  const std::string text = source::joined(value);
  const bool isLiteral = text.find_first_not_of("-+.0123456789eEfF") == std::string::npos;
  const bool isFloating = text.find_first_of(".eE") != std::string::npos;
  return isLiteral && isFloating && std::strtod(text.c_str(), nullptr) != 0 ? std::optional(text) : std::nullopt;
}

void set(Context& context, const Side& to, int value, const cudaExtent& extent, uint64_t streamWord) {
  const uint32_t stream = streamOfCall(context, streamWord);
  if (hasNoBytes(extent)) return;
  Allocation* target = checkSide(context, to, extent, "destination");
  if (target == nullptr) {
    refuseCopy(context, "is given host memory", "Give it a pointer from cudaMalloc, or use memset.");
  }

  const auto byte = static_cast<uint8_t>(value);
  context.list(HostCall::Kind::Set, fmt::format("{} of {{0}}, each to {}", counted(volumeOf(extent), "byte"), byte),
               volumeOf(extent), {target->index});

  context.hostMemory.prepareTransfer(*target);
  const Bytes hostRow(target->onHost() ? extent.width : 0, byte);
  forEachRow(extent, [&](uint64_t slice, uint64_t row) {
    const uint64_t pointer = to.rowAt(slice, row);
    if (Contents* contents = onDevice(target)) {
      std::memset(&contents->bytes[offsetOf(pointer)], byte, extent.width);
      contents->defined.set(offsetOf(pointer), extent.width, true);
    } else {
      context.child.write(pointer, hostRow.data(), hostRow.size());
    }
  });
  target->changed(spanOf(*target, to, extent));
  if (target->onHost()) context.hostMemory.noteWritten(*target, bytesOf(*target, to, extent));

  // Even the plain form returns at once, unless the host can see the memory.
  Submission work{.stream = stream,
                  .item = {.kind = TimelineItem::Kind::Set, .subject = target->name(), .bytes = volumeOf(extent)},
                  .hostWait = target->onHost() && !isAsync(context) ? HostWait::UntilEnd : HostWait::None};
  addUse(context, work, target, to, extent, Use::Write);
  const OperationPointer operation = submit(context, std::move(work));
  const std::optional<std::string> fraction = floatingValueOfCall(context);
  if (fraction || MemsetValues::isDoubtful(value)) {
    context.memsets.add(target->index, {operation, context.call.frames, value, fraction.value_or(std::to_string(value)),
                                        bytesOf(*target, to, extent)});
  }
}

}  // namespace

void addMemsetCalls(CallTable& table, Context& context) {
  table.add({"cudaMemset", "cudaMemsetAsync"}, [&](uint64_t to, int value, size_t bytes, uint64_t stream) {
    checkPointerSize(context, 2);
    set(context, {to}, value, {bytes, 1, 1}, stream);
  });
  table.add({"cudaMemset2D", "cudaMemset2DAsync"},
            [&](uint64_t to, size_t pitch, int value, size_t width, size_t rows, uint64_t stream) {
              set(context, {to, pitch}, value, {width, rows, 1}, stream);
            });
  table.add({"cudaMemset3D", "cudaMemset3DAsync"},
            [&](cudaPitchedPtr to, int value, cudaExtent extent, uint64_t stream) {
              set(context, sideOf(to), value, extent, stream);
            });
}

}  // namespace warpwalk::runtime
