// The calls about streams and events. All work is done at once when it is asked for, so no stream is ever busy.
#include <chrono>

#include "runtime/calls/calls.hpp"

namespace warpwalk::runtime {
namespace {

// The handles of the default streams, which a program uses without creating them.
constexpr uint64_t kNullStream = 0;
constexpr uint64_t kLegacyStream = 1;
constexpr uint64_t kPerThreadStream = 2;
constexpr uint64_t kFirstCreatedHandle = 0x100;

// A lower number is a higher priority.
constexpr int kLeastStreamPriority = 0;
constexpr int kGreatestStreamPriority = -5;

/// The program's streams and events, by their handles.
struct Handles {
  struct Stream {
    unsigned flags = 0;
    int priority = 0;
  };
  struct TimedEvent {
    bool timed = true;  ///< False if the event was created with cudaEventDisableTiming.
    std::optional<std::chrono::steady_clock::time_point> recorded;
  };

  uint64_t next = kFirstCreatedHandle;
  std::map<uint64_t, Stream> streams{{kNullStream, {}}, {kLegacyStream, {}}, {kPerThreadStream, {}}};
  std::map<uint64_t, TimedEvent> events;
  bool reportedTimes = false;  ///< Whether the user has been told that elapsed times are not a GPU's.

  /// Finds a stream, or makes the call fail.
  Stream& requireStream(uint64_t handle) {
    require(streams.contains(handle), cudaErrorInvalidResourceHandle);
    return streams.at(handle);
  }

  /// Finds an event, or makes the call fail.
  TimedEvent& requireEvent(uint64_t handle) {
    require(events.contains(handle), cudaErrorInvalidResourceHandle);
    return events.at(handle);
  }
};

void addStreams(CallTable& table, Context& context, const std::shared_ptr<Handles>& handles) {
  const auto create = [&context, handles](Remote<uint64_t> stream, unsigned flags, int priority) {
    context.put(stream, handles->next);
    handles->streams[handles->next++] = {flags, priority};
  };
  table.add({"cudaStreamCreateWithPriority"}, create);
  table.add({"cudaStreamCreateWithFlags"},
            [create](Remote<uint64_t> stream, unsigned flags) { create(stream, flags, 0); });
  table.add({"cudaStreamCreate"}, [create](Remote<uint64_t> stream) { create(stream, 0, 0); });
  table.add({"cudaStreamDestroy"}, [handles](uint64_t stream) {
    require(stream >= kFirstCreatedHandle && handles->streams.erase(stream) != 0, cudaErrorInvalidResourceHandle);
  });

  table.add({"cudaStreamSetAttribute"}, [handles](uint64_t stream) { handles->requireStream(stream); });
  table.add({"cudaStreamGetFlags"}, [&context, handles](uint64_t stream, Remote<unsigned> flags) {
    context.put(flags, handles->requireStream(stream).flags);
  });
  table.add({"cudaStreamGetPriority"}, [&context, handles](uint64_t stream, Remote<int> priority) {
    context.put(priority, handles->requireStream(stream).priority);
  });
  table.add({"cudaStreamGetDevice"}, [&](uint64_t /*stream*/, Remote<int> device) { context.put(device, 0); });
  table.add({"cudaStreamIsCapturing"}, [&](uint64_t /*stream*/, Remote<cudaStreamCaptureStatus> status) {
    context.put(status, cudaStreamCaptureStatusNone);
  });
  table.add({"cudaDeviceGetStreamPriorityRange"}, [&](Remote<int> least, Remote<int> greatest) {
    if (least.address != 0) context.put(least, kLeastStreamPriority);
    if (greatest.address != 0) context.put(greatest, kGreatestStreamPriority);
  });
}

/// The calls that make the host, a stream or a callback wait for earlier work.
void addWaiting(CallTable& table, Context& context, const std::shared_ptr<Handles>& handles) {
  table.add({"cudaStreamSynchronize", "cudaStreamQuery"}, [&context, handles](uint64_t stream) {
    handles->requireStream(stream);
    context.synchronise();
  });
  table.add({"cudaEventSynchronize", "cudaEventQuery"}, [&context, handles](uint64_t event) {
    handles->requireEvent(event);
    context.synchronise();
  });
  table.add({"cudaStreamWaitEvent"}, [handles](uint64_t stream, uint64_t event) {
    handles->requireStream(stream);
    handles->requireEvent(event);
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

void reportNotGpuTime(Context& context) {
  context.report(
      FindingKind::NotGpuTime,
      context.settings.onGpu
          ? "the times that this program measures are not its kernels' GPU times. They include warpwalk's recording."
          : "the times that this program measures are not GPU times. They are how long warpwalk's interpreter took "
            "on the CPU.",
      "To time the program, build it with nvcc and run it on a GPU.");
}

void addEvents(CallTable& table, Context& context, const std::shared_ptr<Handles>& handles) {
  const auto create = [&context, handles](Remote<uint64_t> event, unsigned flags) {
    context.put(event, handles->next);
    handles->events[handles->next++] = {.timed = (flags & cudaEventDisableTiming) == 0};
  };
  table.add({"cudaEventCreateWithFlags"}, create);
  table.add({"cudaEventCreate"}, [create](Remote<uint64_t> event) { create(event, 0); });
  table.add({"cudaEventDestroy"},
            [handles](uint64_t event) { require(handles->events.erase(event) != 0, cudaErrorInvalidResourceHandle); });

  table.add({"cudaEventRecord", "cudaEventRecordWithFlags"}, [handles](uint64_t event, uint64_t stream) {
    handles->requireStream(stream);
    handles->requireEvent(event).recorded = std::chrono::steady_clock::now();
  });
  table.add({"cudaEventElapsedTime"}, [&context, handles](Remote<float> milliseconds, uint64_t first, uint64_t second) {
    const Handles::TimedEvent start = handles->requireEvent(first);
    const Handles::TimedEvent end = handles->requireEvent(second);
    require(start.timed && end.timed && start.recorded && end.recorded, cudaErrorInvalidResourceHandle);
    context.put(milliseconds, std::chrono::duration<float, std::milli>(*end.recorded - *start.recorded).count());

    if (!handles->reportedTimes) reportNotGpuTime(context);
    handles->reportedTimes = true;
  });
}

}  // namespace

void addStreamCalls(CallTable& table, Context& context) {
  const auto handles = std::make_shared<Handles>();
  addStreams(table, context, handles);
  addEvents(table, context, handles);
  addWaiting(table, context, handles);
}

}  // namespace warpwalk::runtime
