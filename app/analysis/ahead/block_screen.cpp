#include "analysis/ahead/block_screen.hpp"

#include <utility>

#include "analysis/observer_list.hpp"

namespace warpwalk::analysis {

BlockScreen::BlockScreen(const ObserverContext& context, const std::vector<bool>& isQuiet)
    : context_(context),
      writer_(context.launch.program, context.map, isQuiet),
      noWitnesses_(context.launch, context.map, nullptr) {}

bool BlockScreen::check(uint32_t block, BlockDigest& digest, const Source& source) {
  // The checks are kept only if they come through this block with nothing found, and with no block left running.
  std::vector<std::unique_ptr<Observer>> checks = std::exchange(checks_, {});
  if (checks.empty()) {
    const ObserverContext context{context_.launch, context_.map, context_.memory,       context_.options,
                                  noWitnesses_,    nullptr,      /*screensBlocks=*/true};
    for (ObserverFactory* make : kScreenFactories) {
      if (auto observer = make(context)) checks.push_back(std::move(observer));
    }
  }
  const auto isSuspected = [&] {
    return std::ranges::any_of(checks, [&](const auto& observer) { return observer->suspects(block); });
  };

  std::vector<EventSink*> sinks{&writer_};
  for (const auto& observer : checks) sinks.push_back(observer.get());
  EventFan fan(std::move(sinks));

  writer_.start(digest, block);
  const bool ended = source(fan, [&] { return writer_.hasFailed() || isSuspected(); });
  if (!ended || !writer_.finish() || isSuspected()) return false;

  checks_ = std::move(checks);
  return true;
}

}  // namespace warpwalk::analysis
