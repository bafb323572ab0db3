// The calls by which warpwalk's own main() gets the arguments for the user's solve(), and hands back its results.
#include <fmt/format.h>

#include "base/text.hpp"
#include "runtime/calls/calls.hpp"
#include "runtime/calls/copied_results.hpp"
#include "runtime/calls/copy_sides.hpp"
#include "runtime/calls/work.hpp"

namespace warpwalk::runtime {
namespace {

/// The argument for a parameter. The user's code could make these calls too, so the index is checked.
const std::variant<Value, uint32_t>& solveArgument(const Context& context, uint64_t parameter) {
  require(parameter < context.settings.solve->values.size());
  return context.settings.solve->values[parameter];
}

uint32_t solveBuffer(const Context& context, uint64_t parameter) {
  const auto* index = std::get_if<uint32_t>(&solveArgument(context, parameter));
  require(index != nullptr);
  return *index;
}

/// Enters a copy of a whole buffer to or from the device in the list of calls and in the timeline.
OperationPointer enterCopy(Context& context, Allocation& buffer, TimelineItem::Kind kind) {
  const bool uploads = kind == TimelineItem::Kind::Upload;
  const uint64_t bytes = buffer.array.bytes;
  context.function = "cudaMemcpy";
  context.list(HostCall::Kind::Copy,
               fmt::format("{} from {{0}} to {{1}}, {} solve", counted(bytes, "byte"), uploads ? "before" : "after"),
               bytes, {uploads ? kNone : buffer.index, uploads ? buffer.index : kNone});

  const std::string& name = buffer.array.name;
  Submission work{.item = {.kind = kind, .subject = uploads ? "host → " + name : name + " → host", .bytes = bytes},
                  .hostWait = HostWait::UntilEnd};
  addUse(context, work, &buffer, {buffer.pointer()}, {bytes, 1, 1}, uploads ? Use::Write : Use::Read);
  return submit(context, std::move(work));
}

void fillSolveBuffer(Context& context, uint32_t index, uint64_t pointer) {
  const SolveArguments& solve = *context.settings.solve;
  const Array& array = solve.run.buffers[index];
  const Contents& contents = solve.run.memory[0][index];
  Allocation* buffer = context.memory.at(pointer);
  if (array.bytes == 0) return;
  require(buffer != nullptr && buffer->array.bytes == array.bytes);

  context.solveBuffers[index] = buffer->index;
  buffer->isArgument = true;
  buffer->hostName = array.name;
  buffer->array.name = array.name;
  buffer->array.element = array.element;
  buffer->array.shape = array.shape;
  if (!buffer->onHost()) context.memory.argumentNames.insert(array.name);
  if (!contents.defined.has(0)) return;

  if (buffer->onHost()) {
    context.hostMemory.prepareTransfer(*buffer);
    context.hostMemory.noteWritten(*buffer, {0, array.bytes});
    context.child.write(buffer->pointer(), contents.bytes.data(), array.bytes);
    return;
  }
  buffer->restore(contents);
  buffer->changed({0, array.bytes});
  if (!solve.isTrial) enterCopy(context, *buffer, TimelineItem::Kind::Upload);
}

/// Does what a judge does once solve() has returned: waits for the device, and fetches what may have changed.
void endSolve(Context& context) {
  const SolveArguments& solve = *context.settings.solve;
  context.streams.addHostItem(
      {.kind = TimelineItem::Kind::HostWait, .place = context.place(), .function = "cudaDeviceSynchronize"},
      context.streams.order().everything());
  context.deliverPending();
  context.solveReturned = true;

  for (const auto& [index, allocation] : context.solveBuffers) {
    Allocation& buffer = context.memory[allocation];
    if (buffer.array.freed) continue;
    if (buffer.onHost()) context.hostMemory.refresh(buffer);
    if (solve.isTrial || context.stickyError != cudaSuccess) continue;

    const bool isOutput = solve.run.roles[index].output;
    const bool mayHaveChanged = isOutput || (buffer.producer && buffer.producer->wrote) ||
                                buffer.contents().bytes != solve.run.memory[0][index].bytes;
    if (mayHaveChanged && !buffer.onHost()) {
      context.unreadResults.noteCopy(enterCopy(context, buffer, TimelineItem::Kind::Download)->item);
    }
    if (!buffer.onHost()) context.results.noteFetch(buffer, {0, buffer.array.bytes});
    if (!isOutput) continue;

    CopiedResults results(buffer);
    results.addRow(0, buffer.array.bytes);
    results.report(context, "solve returns");
  }
}

}  // namespace

void addSolveCalls(CallTable& table, Context& context) {
  if (context.settings.solve == nullptr) return;

  table.add({kSolveBytesCall}, [&](uint64_t parameter) {
    const auto* index = std::get_if<uint32_t>(&solveArgument(context, parameter));
    return index != nullptr ? context.settings.solve->run.buffers[*index].bytes : 0;
  });
  table.add({kSolveFillCall}, [&](uint64_t parameter, uint64_t pointer) {
    fillSolveBuffer(context, solveBuffer(context, parameter), pointer);
  });
  table.add({kSolveValueCall}, [&](uint64_t parameter, Remote<uint64_t> argument) {
    if (const auto* value = std::get_if<Value>(&solveArgument(context, parameter))) {
      return context.child.write(argument.address, &value->bits, sizeOf(value->type));
    }
    const auto buffer = context.solveBuffers.find(solveBuffer(context, parameter));
    context.put(argument, buffer != context.solveBuffers.end() ? context.memory[buffer->second].pointer() : 0);
  });
  table.add({kSolveEndCall}, [&] { endSolve(context); }, kAlways);
}

KernelRun solveCallOf(Context& context) {
  KernelRun run = context.settings.solve->run;
  MemoryImage after;
  for (uint32_t index = 0; index < run.buffers.size(); ++index) {
    const auto buffer = context.solveBuffers.find(index);
    const bool exists = buffer != context.solveBuffers.end() && !context.memory[buffer->second].array.freed;
    // The host's memory is fetched only when solve() returns.
    const bool isKnown = exists && (!context.memory[buffer->second].onHost() || context.solveReturned);
    after.push_back(isKnown ? context.memory[buffer->second].contents() : Contents::unset(run.buffers[index].bytes));
  }
  run.memory.push_back(std::move(after));
  return run;
}

}  // namespace warpwalk::runtime
