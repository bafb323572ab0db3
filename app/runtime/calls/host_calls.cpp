// The calls by which the stand-in runtime tells of what host code does between its calls of CUDA: it touches protected
// memory, ends a callback, reads a clock, sleeps, or may have checked its results.
#include <fmt/format.h>

#include "runtime/calls/calls.hpp"
#include "runtime/checks/missing_sync.hpp"

namespace warpwalk::runtime {
namespace {

using stand_in::Toucher;
using stand_in::TouchReply;

/// Whether the program has any means by which a callback could tell another thread that it has run.
bool canSignalBetweenThreads(const HostSource& source) {
  return source.mentions({"volatile", "atomic_", "memory_order", "condition_variable", "pthread_cond", "sem_",
                          "semaphore", "promise", "mutex", "latch", "pthread_barrier", "__sync_", "atomic<",
                          "pthread_create", "std::thread"});
}

/// Checks an access by host code against the work that the host has not waited for.
void checkAgainstPendingWork(Context& context, const Allocation& allocation, WrittenSpan span, bool writes) {
  const auto callback = context.callbacks.find(context.call.thread);
  // A callback may have woken this thread before it has ended itself.
  if (callback == context.callbacks.end() && !context.callbacks.empty() && canSignalBetweenThreads(context.source)) {
    for (const auto& [thread, earlierWork] : context.callbacks) context.streams.assumeFinished(earlierWork);
  }

  const Frontier seen = callback != context.callbacks.end() ? callback->second : Frontier();
  const auto conflict = context.streams.conflictOfHost(allocation.index, span, writes ? Use::Write : Use::Read, seen);
  if (!conflict) return;

  // A flag that a kernel sets for the host is itself a way to wait.
  if (conflict->earlierUse == Use::Signal) return context.streams.assumeFinished(conflict->earlier->signalled);

  reportUnorderedHost(context, writes ? TimelineItem::Kind::HostWrite : TimelineItem::Kind::HostRead, *conflict);
  context.streams.excuseHost();
}

/// Reports that host code reads an element which nothing has set.
void reportUnsetRead(Context& context, Allocation& allocation, uint64_t offset) {
  const std::string element = elementName(allocation, offset);
  const std::optional<Allocation::Producer>& producer = allocation.producer;
  const bool isResult = producer && producer->wrote;

  Finding finding =
      findingAt(context.place(), isResult ? FindingKind::UnwrittenOutput : FindingKind::UninitializedRead,
                fmt::format("the host reads {}, and nothing has written it.", element),
                fmt::format("New {} memory holds whatever was there, and only often zeros. Give {} its values first.",
                            allocation.isPageLocked() ? "pinned" : "managed", allocation.name()));
  pointOut(finding, context.place(), element + " has no value yet");

  if (isResult) {
    const HostedLaunch& hosted = *context.journal.launch(producer->launch).hosted;
    finding.launch = producer->launch;
    finding.array = producer->array.name;
    finding.address = baseOf(Space::Global, allocation.index) + offset;
    finding.hint = context.launcher.reachOf(producer->launch).hintFor(producer->array.length(), std::nullopt);
    analysis::weighGaps(finding, producer->pattern);
    pointOut(finding, hosted.place, "this launch is " + hosted.text);
  } else {
    pointOut(finding, allocation.place, allocation.name() + " is allocated here");
  }
  blameWrongSize(finding, allocation.wrongSize);
  context.journal.addFinding(context.call.frames, std::move(finding));

  // The rest of the buffer has the same cause.
  const ByteSet everything(0, allocation.array.bytes);
  context.hostMemory.prepareTransfer(allocation);
  context.hostMemory.noteWritten(allocation, everything);
}

TouchReply answerTouch(Context& context, const HostMemory::Touch& touch) {
  Allocation* allocation = context.hostMemory.touchedBy(touch);
  if (allocation == nullptr) return TouchReply::NotWatched;

  // A page may reach beyond its buffer, and a system call's range may begin before it.
  const uint64_t start = allocation->pointer();
  const WrittenSpan span{std::max(touch.address, start) - start,
                         std::min(touch.address + touch.bytes - start, allocation->array.bytes)};
  const bool writes = touch.access == HostMemory::Access::Write;
  if (!span.isEmpty()) {
    checkAgainstPendingWork(context, *allocation, span, writes);

    // A library function such as memcpy only moves what it reads, and may read ahead.
    const bool isUnset = !writes && context.hostMemory.isInUnsetElement(*allocation, span.first);
    if (isUnset && touch.toucher == Toucher::Program) reportUnsetRead(context, *allocation, span.first);
  }

  // A library may go on to give the memory to the system, for which the page must stay open.
  const bool mayStep = touch.toucher == Toucher::Program && !context.callbacks.contains(context.call.thread);
  return context.hostMemory.letThrough(*allocation, touch, mayStep);
}

}  // namespace

void addHostCalls(CallTable& table, Context& context) {
  table.add(
      {stand_in::kTouchCall},
      [&](uint64_t address, uint64_t bytes, bool writes, Toucher toucher) {
        const HostMemory::Access access = writes ? HostMemory::Access::Write : HostMemory::Access::Read;
        return static_cast<uint64_t>(answerTouch(context, {address, bytes, access, toucher}));
      },
      kAlways);

  // warpwalk cannot see the host wait for a callback, so it assumes that a program which could do so does.
  const auto mayWait = std::make_shared<std::optional<bool>>();
  table.add(
      {stand_in::kCallbackEndedCall},
      [&context, mayWait] {
        if (!*mayWait) *mayWait = canSignalBetweenThreads(context.source);
        if (**mayWait) context.streams.assumeFinished(context.callbacks[context.call.thread]);
        context.callbacks.erase(context.call.thread);
      },
      kAlways);

  table.add({stand_in::kClockCall}, [&] { context.untimedWork.noteReading(context.call.frames); }, kAlways);
  table.add({stand_in::kSleepCall}, [&] { context.sleptSinceWork = true; }, kAlways);
  // These only give the ResultWatch, which sees every call, a moment to look at the host's arrays.
  table.add({stand_in::kPrintCall, stand_in::kFreeCall, stand_in::kAbortCall}, [] {}, kAlways);
}

}  // namespace warpwalk::runtime
