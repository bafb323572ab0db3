#include "ui/state/explorer.hpp"

#include "protocol/worker_client.hpp"

namespace warpwalk::ui {

std::string Explorer::cardFor(const Recording& recording) const {
  return !card.empty() ? card : recording.device == "gpu" ? std::string(kPresentCard) : knownCards().back().name;
}

std::string Explorer::blocksFor(const Launch& launch) const {
  if (!blocks.empty() || !grids.empty()) return blocks;
  if (!lessonsBlocks.empty()) return lessonsBlocks;
  const Program& program = launch.program;
  if (launch.block.z > 1 || program.uses(Builtin::ThreadZ, true)) return "4x4x4,8x4x2,8x8x4,32x4x2,8x8x8";
  if (launch.block.y > 1 || program.uses(Builtin::ThreadY, true)) return "4x4,8x8,16x16,32x8,8x32,32x32";
  return "32,64,128,256,512,1024";
}

const KernelOnCard* Explorer::kernelOnCard(protocol::Request request, const replay::Replay& replay) {
  request.card = cardFor(replay.recording());
  // Most changes of the launch leave the code as it is, and then the answer stands.
  size_t code = std::hash<std::string>{}(replay.recording().ptx);
  for (const SourceFile& source : replay.recording().sources) code += std::hash<std::string>{}(source.text);
  const std::string& symbol = replay.program().symbol;
  return kernel_.get({readings_, code, symbol, request.card}, [=](const std::stop_token& stop) {
    return protocol::WorkerClient().ask({request, symbol}, [&] { return stop.stop_requested(); }).value();
  });
}

std::shared_ptr<const protocol::Sweep> Explorer::sweep(protocol::Request request, const replay::Replay& replay) {
  const uint32_t launch = replay.launchIndex();
  const std::string blockList = blocksFor(replay.launch());
  // Loading a point must not start the sweep again, so what that changes in the request is left out.
  protocol::LaunchChoice choice = request.choiceFor(launch);
  if (!blockList.empty()) choice.block.clear();
  if (!grids.empty()) choice.grid.clear();
  request.choose(launch, choice);
  request.card = card;
  request.focus = {};
  if (const auto latest = progress_->load(); latest == nullptr || latest->request != request) swept_ = request;

  return follow({readings_, swept_, launch, blockList, grids}, [request = swept_, launch, blockList, gridList = grids] {
    return protocol::Sweep{.request = request,
                           .launch = launch,
                           .growsGivenSizes = true,
                           .points = protocol::pointsOf(blockList, gridList)};
  });
}

std::shared_ptr<const protocol::Sweep> Explorer::climb(const lesson::Ladder& ladder, const protocol::Request& request) {
  return follow({readings_, protocol::sweepOf(ladder, request).request, 0, "", ""},
                [=] { return protocol::sweepOf(ladder, request); });
}

std::shared_ptr<const protocol::Sweep> Explorer::follow(const SweepKey& key,
                                                        const std::function<protocol::Sweep()>& plan) {
  if (!sweep_.isAbout(key)) progress_ = std::make_shared<Progress>();
  sweep_.get(key, [plan, progress = progress_](const std::stop_token& stop) {
    return protocol::runSweep(
        plan(), stop, [&](const protocol::Sweep& sweep) { progress->store(std::make_shared<protocol::Sweep>(sweep)); });
  });
  return progress_->load();
}

std::shared_ptr<const protocol::Sweep> Explorer::storedSweep(const Walk& walk) {
  if (storedSweep_.first != walk.version()) {
    storedSweep_ = {walk.version(), std::make_shared<protocol::Sweep>(
                                        protocol::sweepIn(*walk.recording(), walk.replay()->launchIndex()))};
  }
  return storedSweep_.second;
}

const experiments::OrderTable* Explorer::orders(const protocol::Request& request, const Walk& walk,
                                                const LiveRun& live) {
  const uint32_t launch = walk.recording()->program ? walk.replay()->launchIndex() : 0;
  const std::pair key{walk.recordings(), launch};
  // The input may be large, and is needed only when the work begins.
  return orders_.get(key, [request, shown = walk.sharedRecording(), launch,
                           input = orders_.isAbout(key) ? "" : live.given()](const std::stop_token& stop) {
    protocol::WorkerClient worker;
    return experiments::tryOtherOrders(request, *shown, launch, [&](const protocol::Request& variant) {
      Console console;
      console.addInput({input, true});
      return worker.run(variant, [&] { return stop.stop_requested(); }, shown->program ? &console : nullptr);
    });
  });
}

const experiments::Marks* Explorer::marks(const protocol::Request& request, const lesson::Exercise& exercise,
                                          const std::string& savedText) {
  protocol::Request plain = request.following({});
  plain.focus = {};
  return marks_.get({readings_, plain, savedText}, [plain, exercise](const std::stop_token& stop) {
    protocol::WorkerClient worker;
    return experiments::markAnswer(plain, exercise, [&](const protocol::Request& each) {
      return worker.run(each, [&] { return stop.stop_requested(); });
    });
  });
}

void Explorer::update(ViewKind view) {
  kernel_.collect();
  view == ViewKind::Configurations || view == ViewKind::Ladder ? sweep_.collect() : sweep_.abandon();
  view == ViewKind::Marks ? marks_.collect() : marks_.abandon();
  view == ViewKind::Orders ? orders_.collect() : orders_.abandon();
}

}  // namespace warpwalk::ui
