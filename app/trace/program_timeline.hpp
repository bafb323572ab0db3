#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/basics.hpp"
#include "trace/host_place.hpp"

// What a whole program's host and streams did, and what had to wait for what. Any times are estimates. Recordings
// store the enumerations' numbers.
namespace warpwalk {

/// One row of the timeline: the host, or a stream.
struct TimelineLane {
  enum class Kind : uint8_t {
    Host,
    LegacyStream,    ///< The default stream. It and the blocking streams wait for each other.
    BlockingStream,  ///< A stream from cudaStreamCreate, or a host thread's own default stream.
    NonBlockingStream,
  };

  Kind kind = Kind::Host;
  std::string name;  ///< Such as "host", "default stream" or "stream oven".
};

/// Memory that the program allocated or registered with CUDA, or a variable of its device code.
struct TimelineBuffer {
  enum class Kind : uint8_t { Device, Variable, Managed, Pinned };

  Kind kind = Kind::Device;
  std::string name;  ///< The host code's name for it if that is known, or else a kernel's.
  HostPlace place;   ///< The line that allocated it.
  uint64_t bytes = 0;
};

/// How one item of the timeline used one buffer.
struct BufferUse {
  uint32_t buffer = 0;  ///< An index into ProgramTimeline::buffers.
  bool writes = false;  ///< An item that both reads and writes a buffer has two uses of it.
  uint64_t first = 0;   ///< The offset of the first byte that it touched.
  uint64_t end = 0;     ///< The offset after the last. It need not have touched all the bytes between.
};

/// One piece of work in a stream, or one thing that the host did.
struct TimelineItem {
  enum class Kind : uint8_t {
    // These are in a stream's lane.
    Launch,
    Upload,        ///< A copy from the host to the device.
    Download,      ///< A copy from the device to the host.
    Copy,          ///< A copy within the device, or within the host.
    Set,           ///< cudaMemset.
    HostFunction,  ///< A callback.
    RecordEvent,
    WaitForEvent,  ///< cudaStreamWaitEvent.
    // These are in the host's lane, except for the stream-ordered forms of Allocate and Free.
    Allocate,
    Free,
    HostWait,   ///< A call that waits, such as cudaStreamSynchronize, or a query that said that the work is done.
    HostRead,   ///< Host code reads managed or pinned memory, or the time of an event.
    HostWrite,  ///< Host code writes managed or pinned memory.
    ReadClock,  ///< Host code reads a clock. It is listed only if a finding is about it.
    // This is in a stream's lane.
    LibraryCall,  ///< A function of cuBLAS or cuRAND that computes on the device.
  };

  /// A part of the card that does one item at a time, whatever their streams.
  enum class Engine : uint8_t { None, Upload, Download, Multiprocessors };

  Kind kind = Kind::Launch;
  uint32_t lane = 0;  ///< An index into ProgramTimeline::lanes.
  HostPlace place;
  std::string function;  ///< The runtime's function, or the kernel's name. Empty for an access by host code.
  /// What it works on, such as "h → d" for a copy, "h[512]" for an access, or the name of an event or a stream.
  std::string subject;
  uint64_t bytes = 0;       ///< The bytes that it allocates, copies or sets.
  uint32_t launch = kNone;  ///< For a launch, its index in Recording::launches.
  /// Whether the host waits until this work in a stream is done, as it does for a plain cudaMemcpy.
  bool blocksHost = false;
  /// The items in streams' lanes that must end before this one begins, or before it ends if it is a HostWait or a Free.
  /// Besides those, an item comes after the item before it in its lane, and after all that the host had done or waited
  /// for when it asked for the item.
  std::vector<uint32_t> waitsFor;
  std::vector<BufferUse> uses;  ///< Plain host memory is not listed.
  uint64_t unlistedBefore = 0;  ///< How many items were left out just before this one, because the timeline was full.
  /// How long work in a stream would take. It is absent where that cannot be estimated, as for a callback.
  std::optional<double> milliseconds;
  Engine engine = Engine::None;  ///< Only an item with a time has one. A small launch leaves room for others.
};

struct ProgramTimeline {
  /// The host's lane is the first. A recording from before there were timelines has no lanes.
  std::vector<TimelineLane> lanes;
  std::vector<TimelineBuffer> buffers;
  std::vector<TimelineItem> items;  ///< In the order in which the host did them or asked for them.
  uint64_t unlistedAtEnd = 0;       ///< How many items were left out after the last.
  /// Where the items' times come from, as Estimate::label says it. It is empty if they have none.
  std::string estimatedFor;
  double askingMilliseconds = 0;  ///< How long the host takes to ask for one piece of work.
};

}  // namespace warpwalk
