#include "ui/state/walk.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "replay/addressing.hpp"
#include "replay/closeup/block_study.hpp"
#include "replay/narration.hpp"
#include "replay/sentences/skip_sentence.hpp"

namespace warpwalk::ui {
namespace {

HostPlace placeOf(const Finding& finding) { return {finding.file, finding.lines.empty() ? 0 : finding.lines[0]}; }

/// Returns the place of the first finding if something is wrong, or else that of a program's first call.
HostPlace mostTellingPlace(const Recording& recording) {
  if (recording.hasErrors() || recording.hasWarnings()) return placeOf(recording.findings[0]);
  if (recording.isProgram() && !recording.program().calls.empty()) return recording.program().calls[0].place;
  return {};
}

/// Returns the name of a cell's array, or an empty string if there is no replay or it has no such array.
std::string arrayNameIn(const replay::Replay* replay, CellId cell) {
  const Array* array = replay != nullptr ? replay->map().arrayInRange(cell.array.range) : nullptr;
  return array != nullptr ? array->name : "";
}

ViewKind viewThatShows(const Finding& finding) {
  if (!finding.isAboutCost()) return ViewKind::Threads;
  return finding.kind == FindingKind::DivergentBranch ? ViewKind::Warps : ViewKind::Memory;
}

/// Whether two consecutive steps belong to one visit to a line. They do not if a loop on that line has come round
/// again.
bool sameVisitToLine(const Site& first, const Site& second) {
  return first.line == second.line && first.action < second.action;
}

/// Whether stepping by this stride stops at a step. `next` is the step that it would go through after that one.
bool strideStopsAt(Stride stride, const replay::Replay& replay, const replay::Phases& phases, uint32_t step,
                   uint32_t next) {
  const Site& site = *replay.siteOf(step);
  switch (stride) {
    case Stride::Action: return true;
    case Stride::Access: return site.isAccess();
    // A line is shown at its last action, which has its result.
    case Stride::Line: return replay.siteOf(next) == nullptr || !sameVisitToLine(site, *replay.siteOf(next));
    case Stride::Barrier: return replay::isBarrierStep(site);
    case Stride::Loop: return !phases.shareBarrierFreeLoop(step, next);
    case Stride::Phase: return phases.phaseOf(step) != phases.phaseOf(next);
  }
  return false;
}

}  // namespace

void Walk::show(std::shared_ptr<const Recording> recording, std::unique_ptr<replay::Replay> replay) {
  ++recordings_;
  hideFinding();
  recording_ = std::move(recording);
  pickedCall_ = SIZE_MAX;
  pickedItem_ = kNone;
  pointedPlace.reset();
  pickedPlace_ = mostTellingPlace(*recording_);

  // A program that launched nothing has only its timeline and its list of calls to show.
  if (replay == nullptr) {
    study_.reset();
    replay_.reset();
    ++version_;
    selection_ = {};
    subject_.reset();
    return chooseView(view);
  }

  // A program is run again in other orders only when the user asks for that.
  if (recording_->isProgram() && view == ViewKind::Orders) view = ViewKind::Threads;

  flow_ = std::make_shared<replay::DataFlow>(recording_);
  const uint32_t launch = replay->launchIndex();
  if (subject_ && subject_->launch != launch) subject_.reset();
  dropRenumberedCells(*replay);

  const replay::BlockOrder order = orderFor(launch);
  if (replay->order() != order) replay = std::make_unique<replay::Replay>(replay->sharedRecording(), launch, order);
  adopt(std::move(replay));
  chooseView(view);
}

void Walk::chooseView(ViewKind wanted) {
  view = wanted;
  if (view == ViewKind::Wrong && !recording_->hasWrongCells()) view = ViewKind::Threads;
  if (!recording_->isProgram()) {
    if (isOfProgram(view)) view = ViewKind::Threads;
  } else if (view == ViewKind::Timeline || (view != ViewKind::Program && replay_ == nullptr)) {
    showProgram();
  }
}

bool Walk::hasTimeline() const {
  return recording_ != nullptr && recording_->isProgram() && !recording_->program().timeline.items.empty();
}

void Walk::dropRenumberedCells(const replay::Replay& next) {
  const auto renumbered = [&](CellId cell) { return arrayNameIn(replay_.get(), cell) != arrayNameIn(&next, cell); };
  if (selectedCell() != nullptr && renumbered(*selectedCell())) selection_ = {};
  if (subject_ && renumbered(subject_->cell)) subject_.reset();
}

void Walk::adopt(std::unique_ptr<replay::Replay> replay) {
  study_.reset();
  replay_ = std::move(replay);
  ++version_;
  phases_ = replay::Phases(*replay_);
  playback.setTimeline(replay_->timeline().lastStep(), replay_->timeline().barrierSteps());

  if (finding_ != nullptr && finding_->launch != replay_->launchIndex()) hideFinding();
  if (finding_ != nullptr) evidence_ = {*replay_, *finding_};

  const LaunchRecord& record = replay_->record();
  const bool hasThread =
      record.keeps(latestThread_.block) && latestThread_.thread < replay_->launch().threadsPerBlock();
  if (!hasThread) {
    latestThread_ = {record.keptBlocks.empty() ? 0 : record.keptBlocks[0]};
    if (selectedThread() != nullptr) selection_ = {};
  }
  if (selectedCell() != nullptr && !exists(*selectedCell())) selection_ = {};
  if (!subjectFitsLaunch()) explainLikelyResult();

  // This stops following a thread that has gone, and finds the new timeline's stops.
  setFollowing(following_);
}

bool Walk::subjectFitsLaunch() const {
  if (!subject_) return false;
  const uint32_t launch = replay_->launchIndex();
  if (subject_->launch == launch) return exists(subject_->cell);
  return subject_->launch > launch && recording_->firstInSequence(subject_->launch) <= launch;
}

void Walk::explainLikelyResult() {
  subject_.reset();
  if (const auto result = replay::likelyResult(*replay_)) subject_ = {replay_->launchIndex(), *result};
}

bool Walk::exists(CellId cell) const {
  const Array* array = replay_->map().arrayInRange(cell.array.range);
  if (array == nullptr || !array->hasCell(cell.cell)) return false;
  // An array that belongs to a block exists only if that block was recorded.
  return cell.array.block == kNone || replay_->record().keeps(cell.array.block);
}

void Walk::clear() {
  hideFinding();
  study_.reset();
  recording_.reset();
  replay_.reset();
  ++visits_;
  ++version_;

  selection_ = {};
  latestThread_ = {};
  subject_.reset();
  following_ = false;
  chosenOrder_.reset();
  stride_ = {};

  view = {};
  chosenDistance.reset();
  hiddenArrays.clear();
  colouring = {};
  chosenGutter.reset();
  tileVariable.clear();
  playback.seek(0);
}

void Walk::goTo(const protocol::WindowJob& job) {
  if (job.finding > recording_->findings.size()) {
    fail("there is no finding {}: the run has {}", job.finding, recording_->findings.size());
  }
  hideFinding();
  chooseView(job.view);
  wantedZoom_ = job.zoom;
  if (replay_ == nullptr) return goToFinding(job);

  colouring = job.colour;
  chosenGutter = job.gutter;
  tileVariable = job.variable.value_or("");
  setOrder(job.oneBlockAtATime ? std::optional(replay::BlockOrder::OneAtATime) : std::nullopt);

  playback.seek(job.step);
  select({});
  setStride(Stride::Action);
  explainLikelyResult();
  ++visits_;
  goToCloseUp(job);
  goToFinding(job);

  if (job.thread) select(replay::parseThread(*replay_, *job.thread));
  if (job.element) {
    select(replay::parseElement(*replay_, *job.element)[0]);
    subject_ = {replay_->launchIndex(), *selectedCell()};
    const CellId cell = *selectedCell();
    const bool isOfWrongResult =
        cell.array.block == kNone && recording_->wrongResultIn(replay_->launchIndex(), cell.array.index()) != nullptr;
    if (view == ViewKind::Wrong && !isOfWrongResult) view = ViewKind::Threads;
  }
}

void Walk::goToCloseUp(const protocol::WindowJob& job) {
  chosenDistance = job.distance;
  hiddenArrays = {job.hiddenArrays.begin(), job.hiddenArrays.end()};
  try {
    if (job.closeUp) latestThread_ = replay::parseThread(*replay_, *job.closeUp);
  } catch (const Error&) {
    // The launch has changed since the place was saved, or its block was too large to keep.
    latestThread_ = {replay_->record().keptBlocks.empty() ? 0 : replay_->record().keptBlocks[0]};
  }

  // The rounds show neither a variable on each thread nor other colours.
  const bool needsThreads = job.variable || job.colour != Colouring::Block || job.finding != 0;
  if (job.prefersRounds && !needsThreads) preferRounds();
}

void Walk::preferRounds() {
  const bool ofOneBlock = chosenDistance.value_or(Distance::Block) == Distance::Block;
  if (view == ViewKind::Threads && ofOneBlock && study() != nullptr && study()->opensOnRounds()) {
    view = ViewKind::Rounds;
  }
}

const std::shared_ptr<const replay::BlockStudy>& Walk::study() const {
  const uint32_t block = latestThread_.block;
  if (replay_ == nullptr || !replay_->record().keeps(block)) {
    study_.reset();
  } else if (study_ == nullptr || study_->block() != block) {
    study_ = std::make_shared<replay::BlockStudy>(*replay_, block);
  }
  return study_;
}

void Walk::moveCloseUp(ThreadId thread) {
  select({});
  latestThread_ = thread;
}

void Walk::goToFinding(const protocol::WindowJob& job) {
  if (job.finding == 0) {
    const std::vector<Finding>& findings = recording_->findings;
    if (view == ViewKind::Timeline && !findings.empty() && !findings[0].timelineItems.empty()) showFinding(0);
    return;
  }

  // A job counts findings from 1. The finding chooses the view, unless the job asks for one that can show it too, other
  // than those that a target opens on.
  const ViewKind jobsView = view;
  showFinding(job.finding - 1);
  const bool jobChoseView = jobsView != ViewKind::Timeline && jobsView != ViewKind::Threads;
  if (jobChoseView && isOfProgram(jobsView) == isOfProgram(view)) view = jobsView;
}

void Walk::describe(protocol::WindowJob& job) const {
  job.launch = replay_->launchIndex();
  job.step = step();
  job.view = view;
  job.prefersRounds = false;
  job.distance = chosenDistance;
  job.closeUp =
      latestThread_ == ThreadId{} ? std::nullopt : std::optional(replay::threadText(replay_->launch(), latestThread_));
  job.hiddenArrays = {hiddenArrays.begin(), hiddenArrays.end()};
  job.colour = colouring;
  job.gutter = chosenGutter;
  job.variable = unlessEmpty(tileVariable);
  job.oneBlockAtATime = chosenOrder_ == replay::BlockOrder::OneAtATime;
  if (const ThreadId* thread = selectedThread()) job.thread = replay::threadText(replay_->launch(), *thread);
  if (const CellId* cell = selectedCell(); cell != nullptr && exists(*cell)) {
    job.element = replay::elementText(*replay_, *cell);
  }
}

const std::string& Walk::sentence() {
  const bool isCloseUp = view == ViewKind::Rounds || (view == ViewKind::Threads && distance() != Distance::Launch);
  const SentenceKey key{version_, step(), isCloseUp ? latestThread_.block : kNone, view, playback.skippedFrom()};
  if (sentenceFor_ == key) return sentence_;

  sentenceFor_ = key;
  const std::optional<uint32_t> block = isCloseUp ? std::optional(key.block) : std::nullopt;
  const bool hasRounds = view == ViewKind::Rounds && study() != nullptr && study()->rounds;
  const uint32_t round = hasRounds && replay_->siteOf(step()) != nullptr ? study()->rounds->roundAt(step()) : 0;
  const std::string lead = round != 0 ? fmt::format("Round {} of {}", round, study()->rounds->count) : "";
  if (key.skippedFrom) {
    sentence_ = (lead.empty() ? "" : lead + ". ") + replay::describeSkip(*replay_, *key.skippedFrom, step(), block);
  } else if (!lead.empty()) {
    sentence_ = lead + ": " + replay::describeAction(*replay_, step(), block);
  } else {
    sentence_ = replay::describeStep(*replay_, step(), block);
  }
  return sentence_;
}

void Walk::update(float seconds) {
  playback.advance(seconds);
  tree_.collect();
  ranges_.collect();
  if (replay_ != nullptr) replay_->trimTraces();
}

void Walk::showLaunch(uint32_t launch) {
  if (replay_ == nullptr || launch >= replay_->recording().launches.size() || launch == replay_->launchIndex()) return;

  // A block's own arrays end with their launch.
  if (selectedCell() != nullptr && selectedCell()->array.block != kNone) selection_ = {};
  // Each launch of a program has a picture of its own.
  if (recording_->isProgram()) ++visits_;

  adopt(std::make_unique<replay::Replay>(replay_->sharedRecording(), launch, orderFor(launch)));
  playback.seek(0);
  if (view == ViewKind::Rounds && (study() == nullptr || !study()->rounds)) view = ViewKind::Threads;
}

void Walk::pickCall(size_t call) {
  const HostCall& picked = recording_->program().calls[call];
  pickedCall_ = call;
  pickedPlace_ = picked.place;
  if (picked.launch != kNone) openLaunch(picked.launch);
}

void Walk::pickItem(uint32_t item) {
  pickedItem_ = item;
  if (item != kNone) pickedPlace_ = recording_->program().timeline.items[item].place;
}

void Walk::openLaunch(uint32_t launch) {
  showLaunch(launch);
  view = ViewKind::Threads;
  if (replay_ != nullptr) preferRounds();
}

HostPlace Walk::placeInSource() const {
  if (view == ViewKind::Timeline && pointedPlace) return *pointedPlace;
  if (isOfProgram(view) || replay_ == nullptr) return pickedPlace_;
  const Site* site = replay_->siteOf(step());
  const SourceLine line = site != nullptr ? site->line : replay_->program().line;

  // The host's line that made the launch stands in if the kernel has no line, or never ran.
  const std::optional<HostedLaunch>& hosted = replay_->record().hosted;
  if (hosted && (line.line == 0 || replay_->record().refused)) return hosted->place;
  return {replay_->program().files[line.file], line.line};
}

void Walk::showFinding(size_t index) {
  const Finding& finding = recording_->findings[index];
  pickedPlace_ = placeOf(finding);
  pickedItem_ = kNone;
  hideFinding();
  ++findingVisits_;
  if (finding.launch == kNone || !finding.timelineItems.empty()) {
    if (!recording_->isProgram()) return;
    view = finding.timelineItems.empty() ? ViewKind::Program : ViewKind::Timeline;
    finding_ = &finding;
    evidence_ = {};
    return;
  }

  view = recording_->wrongResultOf(finding) != nullptr ? ViewKind::Wrong : viewThatShows(finding);
  showLaunch(finding.launch);
  finding_ = &finding;
  evidence_ = {*replay_, finding};

  // Go to the first act that has a step, or else to the end.
  select({});
  playback.seek(kNone);
  for (size_t act = 0; act < evidence_.acts.size(); ++act) {
    if (evidence_.acts[act].step) return showAct(act);
  }
}

void Walk::showAct(size_t act) {
  const auto& [where, step, value] = evidence().acts[act];
  if (!step) return;
  select(where.thread);
  playback.seek(*step);
}

void Walk::forward() {
  if (replay_ != nullptr && !staysInLaunch && step() == playback.lastStep()) {
    return showLaunch(replay_->launchIndex() + 1);
  }
  playback.forward();
}

void Walk::back() {
  if (replay_ == nullptr || staysInLaunch || step() > 0 || replay_->launchIndex() == 0) return playback.back();
  showLaunch(replay_->launchIndex() - 1);
  playback.seek(kNone);
}

void Walk::skipPhase(SkipDirection direction) {
  if (replay_ == nullptr) return;
  const std::vector<uint32_t>& ends = phases_.ends();
  if (direction == SkipDirection::Forward) {
    const size_t phase = phases_.phaseOf(step() + 1);
    playback.skipTo(phase < ends.size() ? ends[phase] : kNone);
  } else {
    const size_t phase = phases_.phaseOf(step());
    playback.skipTo(phase > 0 ? ends[phase - 1] : 0);
  }
}

void Walk::skipLoop(SkipDirection direction) {
  if (replay_ == nullptr) return;
  const auto target = direction == SkipDirection::Forward ? phases_.endOfLoop(step()) : phases_.beforeLoop(step());
  if (target) playback.skipTo(*target);
}

std::vector<uint32_t> Walk::ownSteps() const {
  std::vector<uint32_t> steps;
  if (!following_) {
    steps.resize(playback.lastStep() - 1);
    std::iota(steps.begin(), steps.end(), 1);
    return steps;
  }

  for (const replay::Piece& piece : replay_->timeline().piecesOf(latestThread_)) {
    if (steps.empty() || steps.back() != piece.step) steps.push_back(piece.step);
  }
  return steps;
}

void Walk::updateStops() {
  if (replay_ == nullptr) return;
  const std::vector<uint32_t> steps = ownSteps();
  std::vector<uint32_t> stops;
  for (size_t i = 0; i < steps.size(); ++i) {
    const uint32_t next = i + 1 < steps.size() ? steps[i + 1] : playback.lastStep();
    if (strideStopsAt(stride_, *replay_, phases_, steps[i], next)) stops.push_back(steps[i]);
  }
  playback.setStops(std::move(stops), stride_ == Stride::Loop || stride_ == Stride::Phase);
}

void Walk::runToNextOf(const std::vector<uint32_t>& steps) {
  if (steps.empty()) return;
  const auto next = std::ranges::upper_bound(steps, step());
  playback.playTo(next != steps.end() ? *next : steps[0]);
}

void Walk::runToLine(SourceLine line) {
  const std::vector<uint32_t> steps = ownSteps();
  std::vector<uint32_t> arrivals;
  for (size_t i = 0; i < steps.size(); ++i) {
    const Site& site = *replay_->siteOf(steps[i]);
    if (site.line != line) continue;
    if (i == 0 || !sameVisitToLine(*replay_->siteOf(steps[i - 1]), site)) arrivals.push_back(steps[i]);
  }
  runToNextOf(arrivals);
}

void Walk::runToNextAccess() {
  const CellId* cell = selectedCell();
  if (cell == nullptr) return;
  std::vector<uint32_t> steps;
  for (const replay::Touch& touch : replay_->memory().cellAt(cell->array, cell->cell, playback.lastStep()).touches) {
    steps.push_back(touch.step);
  }
  runToNextOf(steps);
}

replay::BlockOrder Walk::orderFor(uint32_t launch) const {
  const std::vector<replay::BlockOrder> orders = replay::ordersFor(*recording_, launch);
  return std::ranges::count(orders, chosenOrder_) != 0 ? *chosenOrder_ : orders[0];
}

void Walk::setOrder(std::optional<replay::BlockOrder> chosen) {
  chosenOrder_ = chosen;
  if (replay_ == nullptr) return;
  const replay::BlockOrder order = orderFor(replay_->launchIndex());
  if (order == replay_->order()) return;

  // Steps are numbered differently in the new order, so one of this step's events is remembered. It is the selected
  // block's if that takes part, or else the first block's.
  const auto pieces = replay_->timeline().piecesOf(step());
  const auto preferred = std::ranges::min_element(pieces, {}, [&](const replay::Piece& piece) {
    const uint32_t block = replay_->eventOf(piece).block;
    return std::pair(block != latestThread_.block, block);
  });
  const std::optional<replay::Piece> anchor = pieces.empty() ? std::nullopt : std::optional(*preferred);

  adopt(std::make_unique<replay::Replay>(replay_->sharedRecording(), replay_->launchIndex(), order));
  if (anchor) {
    const ThreadId thread = replay_->eventOf(*anchor).threadOf(firstLane(anchor->lanes));
    playback.seek(replay_->timeline().stepOf(thread, anchor->event));
  }
}

void Walk::setStride(Stride stride) {
  stride_ = stride;
  updateStops();
}

void Walk::setFollowing(bool following) {
  following_ = following && selectedThread() != nullptr;
  updateStops();
}

void Walk::select(Selection selection) {
  selection_ = selection;
  if (const ThreadId* thread = selectedThread()) latestThread_ = *thread;
  if (const CellId* cell = selectedCell(); cell != nullptr && exists(*cell)) {
    const auto touches = replay_->memory().cellAt(cell->array, cell->cell, playback.lastStep()).touches;
    const bool written = std::ranges::any_of(touches, [](const auto& touch) { return touch.kind != AccessKind::Read; });
    const uint64_t offset = replay_->map().arrayInRange(cell->array.range)->offsetOfCell(cell->cell);
    const bool hasUnkeptWriter =
        cell->array.block == kNone && replay_->record().writerOf(cell->array.index(), offset) != kNone;
    if (written || hasUnkeptWriter) subject_ = {replay_->launchIndex(), *cell};
  }

  // Following moves on to a newly selected thread, and ends if no thread is selected.
  if (following_) setFollowing(true);
}

void Walk::selectByName(std::string_view text) {
  text = trim(text);
  if (text.empty()) return select({});

  if (replay::namesThread(text)) {
    select(replay::parseThread(*replay_, text));
  } else {
    select(replay::parseElement(*replay_, text)[0]);
  }
  ++revealRequests_;
}

const replay::ValueTree* Walk::tree() {
  if (!subject_) return nullptr;
  return tree_.get({recordings_, *subject_}, [flow = flow_, subject = *subject_](const std::stop_token& stop) {
    return flow->treeOf(subject.launch, subject.cell, stop);
  });
}

const std::vector<replay::IndexRange>* Walk::variableRanges() {
  const uint32_t launch = replay_->launchIndex();
  return ranges_.get({recordings_, launch},
                     [recording = replay_->sharedRecording(), launch](const std::stop_token& stop) {
                       return replay::variableRanges(*recording, launch, stop);
                     });
}

}  // namespace warpwalk::ui
