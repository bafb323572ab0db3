#include "replay/sentences/step_study.hpp"

namespace warpwalk::replay {
namespace {

/// A sentence quotes no formula with more characters than this.
constexpr size_t kLongestQuote = 60;
/// The load that a value came from is looked for at most this many of the thread's steps or events back.
constexpr uint32_t kFurthestLoad = 40;

}  // namespace

StepStudy::StepStudy(const Replay& studied, uint32_t number, const Cast::WarpLanes& lanes, Cast::Choice chosen)
    : replay(studied),
      step(number),
      site(*replay.siteOf(step)),
      choice(chosen),
      cast(replay, lanes, choice),
      places(replay, cast),
      facts(replay),
      sample(replay, cast.threads()[0], *replay.timeline().latestPiece(cast.threads()[0], step)) {
  if (sample.trace != nullptr) return;
  sampleIsOfThisStep = false;

  // The trace's last moment may lack its assignments, so an earlier one is taken.
  const ThreadTrace& trace = replay.traceOf(cast.threads()[0]);
  const uint32_t wanted = sitesAt(step).back();
  for (uint32_t moment = 0; moment + 1 < trace.moments.size(); ++moment) {
    if (replay.record().log.events[trace.moments[moment].event].site != wanted) continue;
    sample.trace = &trace;
    sample.moment = moment;
  }
}

std::vector<uint32_t> StepStudy::sitesAt(uint32_t at) const {
  const ThreadId thread = cast.threads()[0];
  std::vector<uint32_t> sites;
  for (const Piece& piece : replay.timeline().piecesOfWarpAt(thread, at)) {
    if (hasLane(piece.lanes, thread.thread % kWarpSize)) sites.push_back(replay.eventOf(piece).site);
  }
  return sites;
}

std::optional<uint32_t> StepStudy::latestStepAt(uint32_t wanted) const {
  const ThreadId thread = cast.threads()[0];
  const Piece* piece = replay.timeline().latestPiece(thread, step);
  for (uint32_t back = 0; piece != nullptr && back < kFurthestLoad; ++back) {
    if (std::ranges::count(sitesAt(piece->step), wanted) != 0) return piece->step;
    piece = replay.timeline().latestPiece(thread, piece->step - 1);
  }
  return std::nullopt;
}

std::optional<Reach> StepStudy::reachAt(uint32_t accessSite) const {
  const auto plainReachAt = [&](uint32_t wanted) {
    const std::optional<uint32_t> at = latestStepAt(wanted);
    return at ? Reach::of(replay, cast, *at, wanted) : std::nullopt;
  };
  std::optional<Reach> reach = plainReachAt(accessSite);
  if (!reach) return reach;

  // A value that a whole block shares only moves the block's cells along, and picks none for a thread.
  for (const uint32_t load : facts.loadsBehindAddress(accessSite)) {
    const std::optional<Reach> source = plainReachAt(load);
    if (!source || !source->isOfWholeCells() || !isInteger(source->array->element.fields[0].type)) continue;
    const std::span<const int64_t> firstBlock = std::span(source->elements).first(cast.blockStarts()[1]);
    if (std::ranges::min(firstBlock) != std::ranges::max(firstBlock)) reach->picker = source->array;
  }
  return reach;
}

std::optional<uint32_t> StepStudy::siteOfNode(uint32_t node) const {
  for (uint32_t back = 0; back <= std::min(sample.moment, kFurthestLoad); ++back) {
    const ThreadTrace::Moment& moment = sample.trace->moments[sample.moment - back];
    const uint32_t at = replay.record().log.events[moment.event].site;
    const Site& source = replay.program().sites[at];
    if (moment.value == node && (source.kind == SiteKind::Load || source.isShuffle())) return at;
  }
  return std::nullopt;
}

std::optional<Reach> StepStudy::reachOfNode(uint32_t node) const {
  const std::optional<uint32_t> at =
      graph()[node].kind == ValueGraph::Node::Kind::Loaded ? siteOfNode(node) : std::nullopt;
  return at ? reachAt(*at) : std::nullopt;
}

std::optional<std::string> StepStudy::quote(uint32_t node) const {
  // A subscript would be the sample's own, and a variable of a function that has returned means nothing here.
  const Program& program = replay.program();
  const std::string formula = graph().formulaOf(node).withNames;
  const bool namesHiddenVariable = std::ranges::any_of(graph().namesIn(node), [&](uint32_t name) {
    const uint32_t variable = graph()[name].variable;
    return variable != kNone && !program.scopeContains(program.variables[variable].scope, site.scope);
  });
  if (formula.empty() || formula.size() > kLongestQuote || formula.find('[') != std::string::npos) return std::nullopt;
  // An address is in no formula that the user wrote.
  const size_t ampersand = formula.rfind('&');
  const bool hasAddress = ampersand != std::string::npos && formula[ampersand + 1] != ' ';
  return namesHiddenVariable || hasAddress ? std::nullopt : std::optional(formula);
}

std::vector<ThreadTrace::Assignment> StepStudy::assignments() const {
  std::vector<ThreadTrace::Assignment> latest;
  for (const ThreadTrace::Assignment& assignment : sample.assigned()) {
    const auto earlier =
        std::ranges::find(latest, &variableOf(assignment), [&](auto& each) { return &variableOf(each); });
    if (earlier == latest.end()) {
      latest.push_back(assignment);
    } else {
      *earlier = assignment;
    }
  }
  return latest;
}

const Variable& StepStudy::variableOf(const ThreadTrace::Assignment& assignment) const {
  return replay.program().variables[graph()[assignment.node].variable];
}

}  // namespace warpwalk::replay
