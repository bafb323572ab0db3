#include "ui/state/walk.hpp"

#include <algorithm>
#include <numeric>

#include <utility>
#include "base/error.hpp"
#include "base/text.hpp"
#include "replay/addressing.hpp"
#include "replay/narration.hpp"

namespace warpwalk::ui {
namespace {

HostPlace placeOf(const Finding& finding) { return {finding.file, finding.lines.empty() ? 0 : finding.lines[0]}; }

/// A program's first mistake, or else its first call.
HostPlace mostTellingPlace(const Recording& recording) {
  if (recording.hasErrors() || recording.hasWarnings()) return placeOf(recording.findings[0]);
  return recording.isProgram() && !recording.program().calls.empty() ? recording.program().calls[0].place : HostPlace{};
}

}  // namespace

void Walk::show(std::shared_ptr<const Recording> recording, std::unique_ptr<replay::Replay> replay) {
  ++recordings_;
  hideFinding();
  recording_ = std::move(recording);
  pickedCall_ = SIZE_MAX;
  pickedPlace_ = mostTellingPlace(*recording_);
  if (replay == nullptr) {
    replay_.reset();
    ++version_;
    selection_ = {};
    subject_.reset();
    view = ViewKind::Program;
    return;
  }
  // A program is run again in other orders only when the user asks for that.
  if (view == (recording_->isProgram() ? ViewKind::Orders : ViewKind::Program)) view = ViewKind::Threads;
  flow_ = std::make_shared<replay::DataFlow>(recording_);
  // Arrays are known by their numbers, which an edit may have given to others.
  const auto nameOfArray = [](const replay::Replay* in, CellId cell) {
    const Array* array = in != nullptr ? in->map().arrayInRange(cell.array.range) : nullptr;
    return array != nullptr ? array->name : "";
  };
  const auto renamed = [&](CellId cell) { return nameOfArray(replay_.get(), cell) != nameOfArray(replay.get(), cell); };
  if (selectedCell() != nullptr && renamed(*selectedCell())) selection_ = {};
  if (subject_ && (subject_->launch != replay->launchIndex() || renamed(subject_->cell))) subject_.reset();
  if (const replay::BlockOrder order = orderFor(replay->launchIndex()); replay->order() != order) {
    replay = std::make_unique<replay::Replay>(replay->sharedRecording(), replay->launchIndex(), order);
  }
  adopt(std::move(replay));
}

void Walk::adopt(std::unique_ptr<replay::Replay> replay) {
  replay_ = std::move(replay);
  ++version_;
  if (finding_ != nullptr && finding_->launch != replay_->launchIndex()) hideFinding();
  if (finding_ != nullptr) evidence_ = {*replay_, *finding_};
  playback.setTimeline(replay_->timeline().lastStep(), replay_->timeline().barrierSteps());
  const std::vector<uint32_t>& blocks = replay_->record().keptBlocks;
  if (!replay_->record().keeps(latestThread_.block) || latestThread_.thread >= replay_->launch().threadsPerBlock()) {
    latestThread_ = {blocks.empty() ? 0 : blocks[0]};
    if (selectedThread() != nullptr) selection_ = {};
  }
  if (selectedCell() != nullptr && !exists(*selectedCell())) selection_ = {};
  const uint32_t launch = replay_->launchIndex();
  if (!subject_ || subject_->launch < launch || recording_->firstInSequence(subject_->launch) > launch ||
      (subject_->launch == launch && !exists(subject_->cell))) {
    const auto result = replay::likelyResult(*replay_);
    subject_ = result ? std::optional(Subject{launch, *result}) : std::nullopt;
  }
  setFollowing(following_);
}

bool Walk::exists(CellId cell) const {
  const Array* array = replay_->map().arrayInRange(cell.array.range);
  return array != nullptr && array->hasCell(cell.cell) &&
         (cell.array.block == kNone || replay_->record().keeps(cell.array.block));
}

void Walk::clear() {
  hideFinding();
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
  if (replay_ == nullptr) return;
  view = job.view;
  if (view == ViewKind::Program && !recording_->isProgram()) view = ViewKind::Threads;
  colouring = job.colour;
  chosenGutter = job.gutter;
  tileVariable = job.variable.value_or("");
  setOrder(job.oneBlockAtATime ? std::optional(replay::BlockOrder::OneAtATime) : std::nullopt);
  playback.seek(job.step);
  select({});
  setStride(Stride::Action);
  subject_.reset();
  if (const auto result = replay::likelyResult(*replay_)) subject_ = {replay_->launchIndex(), *result};
  ++visits_;
  if (job.finding != 0) {
    const ViewKind wanted = view;
    showFinding(job.finding - 1);
    if (view != ViewKind::Program && wanted != ViewKind::Program && wanted != ViewKind::Threads) view = wanted;
  }
  if (job.thread) select(replay::parseThread(*replay_, *job.thread));
  if (!job.element) return;
  select(replay::parseElement(*replay_, *job.element)[0]);
  subject_ = {replay_->launchIndex(), *selectedCell()};
}

void Walk::describe(protocol::WindowJob& job) const {
  job.launch = replay_->launchIndex();
  job.step = step();
  job.view = view;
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
  const std::pair shown{version_, step()};
  if (std::exchange(sentenceFor_, shown) != shown) sentence_ = replay::describeStep(*replay_, step());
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
  if (selectedCell() != nullptr && selectedCell()->array.block != kNone) selection_ = {};
  // Each launch of a program has a picture of its own.
  visits_ += recording_->isProgram() ? 1 : 0;
  adopt(std::make_unique<replay::Replay>(replay_->sharedRecording(), launch, orderFor(launch)));
  playback.seek(0);
}

void Walk::pickCall(size_t call) {
  const HostCall& picked = recording_->program().calls[call];
  pickedCall_ = call;
  pickedPlace_ = picked.place;
  if (picked.launch == kNone) return;
  showLaunch(picked.launch);
  view = ViewKind::Threads;
}

HostPlace Walk::placeInSource() const {
  if (view == ViewKind::Program || replay_ == nullptr) return pickedPlace_;
  const Site* site = replay_->siteOf(step());
  const SourceLine line = site != nullptr ? site->line : replay_->program().line;
  const std::optional<HostedLaunch>& hosted = replay_->record().hosted;
  return hosted && (line.line == 0 || replay_->record().refused)
             ? hosted->place
             : HostPlace{replay_->program().files[line.file], line.line};
}

void Walk::showFinding(size_t index) {
  const Finding& finding = recording_->findings[index];
  pickedPlace_ = placeOf(finding);
  hideFinding();
  if (finding.launch == kNone) {
    if (recording_->isProgram()) view = ViewKind::Program;
    return;
  }
  view = !finding.isAboutCost()                         ? ViewKind::Threads
         : finding.kind == FindingKind::DivergentBranch ? ViewKind::Warps
                                                        : ViewKind::Memory;
  showLaunch(finding.launch);
  finding_ = &finding;
  evidence_ = {*replay_, finding};
  ++findingVisits_;
  select({});
  playback.seek(kNone);
  for (size_t act = evidence().acts.size(); act-- > 0;) showAct(act);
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

std::vector<uint32_t> Walk::ownSteps() const {
  std::vector<uint32_t> steps(following_ ? 0 : playback.lastStep() - 1);
  std::iota(steps.begin(), steps.end(), 1);
  if (!following_) return steps;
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
    const Site& site = *replay_->siteOf(steps[i]);
    const Site* next = i + 1 < steps.size() ? replay_->siteOf(steps[i + 1]) : nullptr;
    // A line is shown at its last action, which has its result. A loop on one line comes round to it again.
    const bool endsLine = next == nullptr || next->line != site.line || next->action <= site.action;
    if (stride_ == Stride::Action || (stride_ == Stride::Access && site.isAccess()) ||
        (stride_ == Stride::Line && endsLine) || (stride_ == Stride::Barrier && site.kind == SiteKind::Barrier)) {
      stops.push_back(steps[i]);
    }
  }
  playback.setStops(std::move(stops));
}

void Walk::runToNextOf(const std::vector<uint32_t>& steps) {
  if (steps.empty()) return;
  const auto next = std::ranges::upper_bound(steps, step());
  playback.playTo(next != steps.end() ? *next : steps[0]);
}

void Walk::runToLine(SourceLine line) {
  std::vector<uint32_t> steps = ownSteps();
  // Within a visit to the line, its further actions are no new arrival.
  std::vector<uint32_t> arrivals;
  for (size_t i = 0; i < steps.size(); ++i) {
    const Site& site = *replay_->siteOf(steps[i]);
    const Site* before = i > 0 ? replay_->siteOf(steps[i - 1]) : nullptr;
    if (site.line == line && (before == nullptr || before->line != line || before->action >= site.action)) {
      arrivals.push_back(steps[i]);
    }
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
  const auto pieces = replay_->timeline().piecesOf(step());
  // Of the blocks in this step, it stays with the selected one, or else the first.
  const auto nearest = std::ranges::min_element(pieces, {}, [&](const replay::Piece& piece) {
    return std::pair(replay_->eventOf(piece).block != latestThread_.block, replay_->eventOf(piece).block);
  });
  const std::optional<replay::Piece> shown = pieces.empty() ? std::nullopt : std::optional(*nearest);
  adopt(std::make_unique<replay::Replay>(replay_->sharedRecording(), replay_->launchIndex(), order));
  if (shown) {
    playback.seek(replay_->timeline().stepOf(replay_->eventOf(*shown).threadOf(firstLane(shown->lanes)), shown->event));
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
    if (written) subject_ = {replay_->launchIndex(), *cell};
  }
  if (following_) setFollowing(true);
}

void Walk::selectByName(std::string_view text) {
  text = trim(text);
  if (text.empty()) return select({});
  select(replay::namesThread(text) ? Selection(replay::parseThread(*replay_, text))
                                   : Selection(replay::parseElement(*replay_, text)[0]));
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
