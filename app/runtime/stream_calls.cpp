// Streams and events. Work is done as it is asked for, so no stream is ever busy.
#include <chrono>

#include "runtime/context.hpp"

namespace warpwalk::runtime {
namespace {

struct Handles {
  struct Stream {
    unsigned flags = 0;
    int priority = 0;
  };
  struct TimedEvent {
    bool timed = true;
    std::optional<std::chrono::steady_clock::time_point> recorded;
  };

  /// Above the numbers that stand for the default streams.
  uint64_t next = 0x100;
  std::map<uint64_t, Stream> streams{{0, {}}, {1, {}}, {2, {}}};
  std::map<uint64_t, TimedEvent> events;
  bool timeIsLabelled = false;
};

template <class T>
T& behind(std::map<uint64_t, T>& handles, uint64_t handle) {
  require(handles.contains(handle), cudaErrorInvalidResourceHandle);
  return handles.at(handle);
}

void addStreams(CallTable& table, Context& context, const std::shared_ptr<Handles>& all) {
  const auto create = [&context, all](Remote<uint64_t> stream, unsigned flags, int priority) {
    context.put(stream, all->next);
    all->streams[all->next++] = {flags, priority};
  };
  table.add({"cudaStreamCreateWithPriority"}, create);
  table.add({"cudaStreamCreateWithFlags"},
            [create](Remote<uint64_t> stream, unsigned flags) { create(stream, flags, 0); });
  table.add({"cudaStreamCreate"}, [create](Remote<uint64_t> stream) { create(stream, 0, 0); });
  table.add({"cudaStreamDestroy"}, [all](uint64_t stream) {
    require(stream > 2 && all->streams.erase(stream) != 0, cudaErrorInvalidResourceHandle);
  });
  table.add({"cudaStreamSynchronize", "cudaStreamQuery"}, [&context, all](uint64_t stream) {
    behind(all->streams, stream);
    context.synchronise();
  });
  table.add({"cudaStreamWaitEvent"}, [all](uint64_t stream, uint64_t event) {
    behind(all->streams, stream);
    behind(all->events, event);
  });
  table.add({"cudaStreamSetAttribute"}, [all](uint64_t stream) { behind(all->streams, stream); });
  table.add({"cudaStreamGetFlags"}, [&context, all](uint64_t stream, Remote<unsigned> flags) {
    context.put(flags, behind(all->streams, stream).flags);
  });
  table.add({"cudaStreamGetPriority"}, [&context, all](uint64_t stream, Remote<int> priority) {
    context.put(priority, behind(all->streams, stream).priority);
  });
  table.add({"cudaStreamGetDevice"}, [&](uint64_t /*stream*/, Remote<int> device) { context.put(device, 0); });
  table.add({"cudaStreamIsCapturing"}, [&](uint64_t /*stream*/, Remote<cudaStreamCaptureStatus> status) {
    context.put(status, cudaStreamCaptureStatusNone);
  });
  table.add({"cudaDeviceGetStreamPriorityRange"}, [&](Remote<int> least, Remote<int> greatest) {
    if (least.address != 0) context.put(least, 0);
    if (greatest.address != 0) context.put(greatest, -5);
  });
  table.add({"cudaLaunchHostFunc"}, [&](uint64_t /*stream*/, uint64_t function, uint64_t data) {
    context.synchronise();
    context.callBack(function, {data});
  });
  table.add({"cudaStreamAddCallback"}, [&](uint64_t stream, uint64_t function, uint64_t data) {
    context.synchronise();
    context.callBack(function, {stream, cudaSuccess, data});
  });
}

void addEvents(CallTable& table, Context& context, const std::shared_ptr<Handles>& all) {
  const auto create = [&context, all](Remote<uint64_t> event, unsigned flags) {
    context.put(event, all->next);
    all->events[all->next++] = {(flags & cudaEventDisableTiming) == 0};
  };
  table.add({"cudaEventCreateWithFlags"}, create);
  table.add({"cudaEventCreate"}, [create](Remote<uint64_t> event) { create(event, 0); });
  table.add({"cudaEventDestroy"},
            [all](uint64_t event) { require(all->events.erase(event) != 0, cudaErrorInvalidResourceHandle); });
  table.add({"cudaEventRecord", "cudaEventRecordWithFlags"}, [all](uint64_t event, uint64_t stream) {
    behind(all->streams, stream);
    behind(all->events, event).recorded = std::chrono::steady_clock::now();
  });
  table.add({"cudaEventSynchronize", "cudaEventQuery"}, [&context, all](uint64_t event) {
    behind(all->events, event);
    context.synchronise();
  });
  table.add({"cudaEventElapsedTime"}, [&context, all](Remote<float> milliseconds, uint64_t first, uint64_t second) {
    const Handles::TimedEvent start = behind(all->events, first);
    const Handles::TimedEvent end = behind(all->events, second);
    require(start.timed && end.timed && start.recorded && end.recorded, cudaErrorInvalidResourceHandle);
    context.put(milliseconds, std::chrono::duration<float, std::milli>(*end.recorded - *start.recorded).count());
    if (std::exchange(all->timeIsLabelled, true)) return;
    context.report(
        FindingKind::NotGpuTime,
        context.settings.onGpu
            ? "the times that this program measures are not its kernels' GPU times. They include warpwalk's recording."
            : "the times that this program measures are not GPU times. They are how long warpwalk's interpreter took "
              "on the CPU.",
        "To time the program, build it with nvcc and run it on a GPU.");
  });
}

}  // namespace

void addStreamCalls(CallTable& table, Context& context) {
  const auto handles = std::make_shared<Handles>();
  addStreams(table, context, handles);
  addEvents(table, context, handles);
}

}  // namespace warpwalk::runtime
