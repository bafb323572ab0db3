#include "analysis/ahead/block_worker.hpp"

#include "analysis/values/value_risks.hpp"
#include "analysis/values/value_tracker.hpp"
#include "cpu/ahead/tape_recorder.hpp"

namespace warpwalk::analysis {

BlockWorker::BlockWorker(const ObserverContext& context, const cpu::Code& code, const std::vector<bool>& isQuiet)
    : context_(context),
      isQuiet_(isQuiet),
      privateMemory_(context.memory),
      machine_{
          context.launch, code,   context.map, context.memory, context.options.limits.passesPerThread(context.launch),
          false,          nullptr},
      screen_(context, isQuiet) {
  machine_.privateMemory = &privateMemory_;
  // Whether a long loop is endless is decided when the block runs in its turn.
  machine_.judge = [](cpu::WarpRunner&, uint32_t, LaneMask, LaneMask exhausted) { return exhausted; };
}

bool BlockWorker::play(std::span<const std::unique_ptr<ProvenPath>> paths, uint32_t block, BlockDigest& digest) {
  while (players_.size() < paths.size()) players_.emplace_back(paths[players_.size()]->tape, machine_);

  DigestWriter& writer = screen_.writer();
  for (size_t tried = 0; tried < paths.size(); ++tried) {
    const size_t index = (latestPlayer_ + tried) % paths.size();
    privateMemory_.clear();
    writer.start(digest, block);
    if (!players_[index].play(block, writer) || !writer.finishOn(paths[index]->counts)) continue;
    latestPlayer_ = index;
    return true;
  }
  return false;
}

bool BlockWorker::check(uint32_t block, BlockDigest& digest) {
  privateMemory_.clear();
  return screen_.check(block, digest, [&](EventSink& sink, const std::function<bool()>& hasFailed) {
    return loneBlock().run(
        block, sink, [&] { return loneBlock_->seemsToWait() || context_.options.limits.isCancelled() || hasFailed(); });
  });
}

std::unique_ptr<ProvenPath> BlockWorker::recordPath(const BlockDigest& digest) {
  std::optional<PathCounts> counts = screen_.writer().pathCounts();
  if (!counts) return nullptr;

  // Whether an unset variable matters can depend on the data in ways that no guard sees.
  const Program& program = context_.launch.program;
  const bool followsValues = followsEveryBlock(context_);
  if (followsValues && !program.unsetVariables.empty()) return nullptr;
  const std::vector<cpu::Hazard> hazards = followsValues ? hazardsOf(program) : std::vector<cpu::Hazard>();

  // The buffers have not changed since the block was checked, so it does just the same again.
  cpu::TapeRecorder recorder(context_.launch, machine_.code, context_.map, hazards);
  cpu::Machine machine = machine_;
  machine.recorder = &recorder;
  privateMemory_.clear();
  EventFan nobody({});
  const auto givesUp = [&] { return recorder.hasFailed() || context_.options.limits.isCancelled(); };
  if (!cpu::LoneBlock(machine).run(digest.block, nobody, givesUp) || recorder.hasFailed()) return nullptr;

  const auto isOutward = [this](uint64_t address) { return !isQuiet_[context_.map.slotOf(rangeOf(address))]; };
  auto path = std::make_unique<ProvenPath>(std::move(recorder).finish(isOutward), std::move(*counts));
  path->tape.readsOwnWrites = privateMemory_.wasReadBack();
  return path;
}

void BlockWorker::expand(const BlockDigest& digest, EventSink& sink) {
  privateMemory_.rewindTo(digest.outward, context_.launch.program);
  loneBlock().run(digest.block, sink, [] { return false; });
}

}  // namespace warpwalk::analysis
