#include "ui/state/explorer.hpp"

#include "experiments/run_sweep.hpp"
#include "source/signature.hpp"

namespace warpwalk::ui {

namespace {

/// Returns the name of the constant that is the side of both the block and a shared array, if there is one.
std::optional<std::string> sideOfTileIn(const Recording& recording, const Launch& launch) {
  const uint64_t side = launch.block.x;
  const auto isTile = [&](const Array& array) { return !array.dynamic && std::ranges::count(array.shape, side) != 0; };
  if (std::ranges::none_of(launch.program.sharedArrays, isTile)) return std::nullopt;

  for (const Constant& constant : recording.constants) {
    if (!constant.derived && source::isName(constant.name) && std::cmp_equal(constant.value, side)) {
      return constant.name;
    }
  }

  // Of a template, only one with a single parameter leaves no doubt.
  for (const source::Signature& kernel : source::kernelsIn(recording.sources[0].text)) {
    const bool isInstance = launch.program.name.starts_with(fmt::format("{}<{}", kernel.name, side));
    if (isInstance && kernel.templateParameters.size() == 1) return kernel.templateParameters[0].name;
  }
  return std::nullopt;
}

}  // namespace

Explorer::Explorer(Parts parts, protocol::MakeBackend makeBackend)
    : options(parts.options),
      timings(parts.target, parts.walk, parts.options, parts.runs, makeBackend),
      target_(parts.target),
      document_(parts.document),
      walk_(parts.walk),
      runs_(parts.runs),
      navigator_(parts.navigator),
      makeBackend_(std::move(makeBackend)) {}

std::string Explorer::card() const {
  if (options.card) return *options.card;
  return walk_.recording()->device == DeviceKind::Gpu ? std::string(kPresentCard) : usualCard().name;
}

protocol::SweepLists Explorer::sweptLists() const {
  if (!options.swept.isEmpty()) return options.swept;
  if (!target_.file().sweptBlocks.empty()) return {target_.file().sweptBlocks};

  const Launch& launch = walk_.replay()->launch();
  const bool is3d = launch.block.z > 1 || launch.program.uses(Builtin::ThreadZ, true);
  const bool is2d = launch.block.y > 1 || launch.program.uses(Builtin::ThreadY, true);
  if (is3d) return {"4x4x4,8x4x2,8x8x4,32x4x2,8x8x8"};

  // A block that must be as wide as its tile changes only with that. A lesson's launch sees to this itself.
  const std::optional<std::string> tile =
      target_.file().text.empty() ? sideOfTileIn(*walk_.recording(), launch) : std::nullopt;
  if (tile) return {.varied = *tile + (is2d ? "=4,8,16,32" : "=32,64,128,256,512,1024")};
  return {is2d ? "8x8,16x8,32x8,8x16,16x16,32x16,8x32,16x32,32x32" : "32,64,128,256,512,1024"};
}

size_t Explorer::codeHash() {
  if (hashedRecording_ == walk_.recordings()) return codeHash_;

  hashedRecording_ = walk_.recordings();
  const std::hash<std::string> hash;
  codeHash_ = hash(walk_.recording()->ptx);
  for (const SourceFile& source : walk_.recording()->sources) codeHash_ += hash(source.text);
  return codeHash_;
}

const KernelOnCard* Explorer::kernelOnCard() {
  const replay::Replay& replay = *walk_.replay();
  if (target_.isRecording()) {
    const std::optional<KernelOnCard>& stored = replay.record().onCard;
    return stored ? &*stored : nullptr;
  }

  // The key has the code and not the request, since most changes of the launch leave the answer as it is.
  protocol::Request request = runs_.shownRequest();
  request.card = card();
  const std::string& symbol = replay.program().symbol;
  return kernel_.get({target_.fileChanges(), codeHash(), symbol, *request.card},
                     [makeBackend = makeBackend_, request, symbol](const std::stop_token& stop) {
                       return makeBackend()->kernelOnCard(request, symbol, protocol::giveUpOn(stop)).value();
                     });
}

std::shared_ptr<const protocol::Sweep> Explorer::sweep() {
  if (target_.isRecording() || runs_.isProgram()) return storedSweep();

  // Loading a point must not start the sweep again, so whatever that changes in the request is left out.
  const uint32_t launch = walk_.replay()->launchIndex();
  const protocol::SweepLists lists = sweptLists();
  protocol::Request request = runs_.shownRequest();
  protocol::LaunchChoice choice = request.choiceFor(launch);
  if (!lists.blocks.empty()) choice.block.reset();
  if (!lists.grids.empty()) choice.grid.reset();
  request.choose(launch, choice);
  request.card = options.card;
  request.focus = {};

  // A sweep fixes the guessed sizes in its own request, and a loaded point has them too. That is still the same sweep.
  const std::shared_ptr<const protocol::Sweep> latest = sweepSoFar_->load();
  const auto loads = [&](const protocol::SweepPoint& point) {
    return requestToLoad(*latest, point) == runs_.shownRequest();
  };
  if (latest == nullptr ||
      (latest->request != request && (latest->varied.empty() || latest->request.card != options.card ||
                                      std::ranges::none_of(latest->points, loads)))) {
    sweptRequest_ = request;
  }

  const SweepKey key{target_.fileChanges(), sweptRequest_, launch, lists};
  return follow(key, [key] {
    protocol::Sweep planned = protocol::sweepOf(key.lists, key.request, key.launch);
    planned.growsGivenSizes = true;
    return planned;
  });
}

std::shared_ptr<const protocol::Sweep> Explorer::ladder() {
  const protocol::Sweep rungs = protocol::sweepOf(*target_.file().ladder, runs_.shownRequest());
  return follow({target_.fileChanges(), rungs.request}, [rungs] { return protocol::Sweep(rungs); });
}

std::shared_ptr<const protocol::Sweep> Explorer::follow(const SweepKey& key,
                                                        const std::function<protocol::Sweep()>& plan) {
  if (!sweep_.isAbout(key)) sweepSoFar_ = std::make_shared<SweepSoFar>();
  sweep_.get(key, [makeBackend = makeBackend_, plan, soFar = sweepSoFar_](const std::stop_token& stop) {
    const auto show = [&](const protocol::Sweep& further) { soFar->store(std::make_shared<protocol::Sweep>(further)); };
    return experiments::runSweep(plan(), *makeBackend(), protocol::giveUpOn(stop), show);
  });
  return sweepSoFar_->load();
}

std::shared_ptr<const protocol::Sweep> Explorer::storedSweep() {
  if (storedSweepVersion_ != walk_.version()) {
    storedSweep_ =
        std::make_shared<protocol::Sweep>(protocol::sweepIn(*walk_.recording(), walk_.replay()->launchIndex()));
    storedSweepVersion_ = walk_.version();
  }
  return storedSweep_;
}

void Explorer::loadPoint(const protocol::Sweep& sweep, const protocol::SweepPoint& point) {
  if (target_.isRecording() || runs_.isProgram()) return;
  if (!point.variant.empty()) return navigator_.follow({point.variant});

  // The default lists follow from the launch, which is about to change.
  if (!sweep.varied.empty()) options.swept = sweptLists();
  runs_.change(requestToLoad(sweep, point));
}

protocol::Request Explorer::requestToLoad(const protocol::Sweep& sweep, const protocol::SweepPoint& point) const {
  protocol::Request request = sweep.requestFor(point);
  request.card = runs_.shownRequest().card;
  return request;
}

const experiments::OrderTable* Explorer::orders() {
  const std::shared_ptr<const Recording> shown = walk_.sharedRecording();
  const OrdersKey key{walk_.recordings(), shown->isProgram() ? walk_.replay()->launchIndex() : 0};
  // The input may be large, and is needed only when the work begins.
  const std::string input = orders_.isAbout(key) ? "" : runs_.live.given();

  return orders_.get(key, [makeBackend = makeBackend_, request = runs_.shownRequest(), shown, key,
                           input](const std::stop_token& stop) {
    const std::unique_ptr<protocol::Backend> backend = makeBackend();
    return experiments::tryOtherOrders(request, *shown, key.launch, [&](const protocol::Request& reordered) {
      Console console;
      console.addInput({input, true});
      return experiments::recordingFrom(*backend, reordered, protocol::giveUpOn(stop),
                                        shown->isProgram() ? &console : nullptr);
    });
  });
}

const experiments::Marks* Explorer::marks() {
  protocol::Request plain = target_.request.following({});
  plain.focus = {};
  const MarksKey key{target_.fileChanges(), plain, document_.edited() ? "" : document_.buffer.text()};
  // The work may be begun more than once, and must draw the same cases each time.
  if (!plain.seed && !marks_.isAbout(key)) plain.seed = experiments::drawSeed();

  return marks_.get(
      key, [makeBackend = makeBackend_, plain, exercise = *target_.file().exercise](const std::stop_token& stop) {
        const std::unique_ptr<protocol::Backend> backend = makeBackend();
        return experiments::markAnswer(plain, exercise, [&](const protocol::Request& oneCase) {
          return experiments::recordingFrom(*backend, oneCase, protocol::giveUpOn(stop));
        });
      });
}

void Explorer::update() {
  // The lesson's file may have lost what the view is about.
  const lesson::LaunchFile& file = target_.file();
  if ((walk_.view == ViewKind::Marks && !file.exercise) || (walk_.view == ViewKind::Ladder && !file.ladder)) {
    walk_.view = ViewKind::Threads;
  }

  const ViewKind view = walk_.view;
  kernel_.collect();
  timings.update();
  sweep_.collectIf(view == ViewKind::Configurations || view == ViewKind::Ladder);
  marks_.collectIf(view == ViewKind::Marks);
  orders_.collectIf(view == ViewKind::Orders);
}

}  // namespace warpwalk::ui
