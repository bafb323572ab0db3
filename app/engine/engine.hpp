#pragma once

#include "compile/compiler.hpp"
#include "engine/devices.hpp"
#include "engine/estimating.hpp"
#include "lesson/launch_file.hpp"
#include "protocol/request.hpp"

namespace warpwalk::engine {

/// Turns requests into recordings, with the compiler and the devices that it is handed.
class Engine {
 public:
  /// How much a recording keeps. Every level has the findings, the results and the counts.
  enum class Keep : uint8_t {
    Findings,
    Traffic,     ///< Also how much of each buffer is read and written, for a sweep.
    Events,      ///< Also the events that a picture plays.
    Timeline,    ///< Also a whole program's estimates, which its timeline takes its widths from.
    ManyEvents,  ///< As Events, but of many more blocks, for `explain`, which draws no picture.
  };

  /// Both must outlive the engine.
  Engine(compile::Compiler& compiler, Devices& devices) : compiler_(compiler), devices_(devices) {}

  /// Throws an Error when the request cannot run. Mistakes in the user's kernel are findings, not errors.
  /// With no console, a program has no input.
  Recording run(const protocol::Request& request, Keep keep, Console* console = nullptr);

  /// The launch file of the latest run, with every guess filled in. It has no source if that run opened a recording or
  /// was a whole program with a main() of its own.
  [[nodiscard]] const lesson::LaunchFile& launchFile() const { return launchFile_; }

  /// The paths at which a new or changed header would change the runs since the last call, failed ones included.
  std::set<std::string> takeHeaderPaths() { return headerLog_.take(); }

  /// Whether the request names source files with a main() that the preprocessor keeps, and no kernel to run alone.
  bool isWholeProgram(const protocol::Request& request);

  /// Fills the caches on disk that a run of the request's kernels would need. Nothing runs.
  void prepare(const protocol::Request& request);

  /// Estimates the times of the request's kernels, and neither runs nor checks them. The result has only the launches,
  /// the settings and the guesses. The buffers are kept for the next call, until `forgetBuffers`.
  Recording estimate(const protocol::Request& request);
  void forgetBuffers() { estimator_.forgetBuffers(); }

  /// How one of the request's kernels is built for the request's card, which it must name. Nothing runs.
  KernelOnCard kernelOnCard(const protocol::Request& request, const std::string& symbol);

  /// The card that the request names, if any. Throws an Error if there is no such card.
  std::optional<Card> cardFor(const protocol::Request& request);

  /// Whether the request would run on the GPU. Throws an Error if it needs a GPU and cannot have one.
  bool takesGpu(const protocol::Request& request);

  compile::Compiler& compiler() { return compiler_; }
  Devices& devices() { return devices_; }

 private:
  /// Kernels that are compiled and set up, and how to run them.
  struct KernelJob;

  Device& deviceFor(const protocol::Request& request);
  /// Writes into the recording which device the request takes, and why.
  void noteDevice(const protocol::Request& request, Recording& recording);

  /// The card whose limits apply: the GPU that runs the request, or else the card that it names, if any.
  std::optional<Card> limitingCardFor(const protocol::Request& request);
  /// The card for which the request's launches get their LaunchRecord::onCard and estimate, if it asks for those.
  std::optional<Card> occupancyCardFor(const protocol::Request& request);
  /// Gives a request for the interpreter the architecture of the card that it names, unless it has one already.
  protocol::Request withArchOfCard(protocol::Request request);

  /// `console` may be null.
  Recording runKernels(protocol::Request request, Keep keep, Console* console = nullptr);
  Recording runPrepared(const KernelJob& job, Recording recording, Console* console);
  Recording runProgram(const protocol::Request& request, Keep keep, Console& console);

  compile::Compiler& compiler_;
  Devices& devices_;
  lesson::LaunchFile launchFile_;
  compile::FileLog headerLog_;
  Estimator estimator_;
};

}  // namespace warpwalk::engine
