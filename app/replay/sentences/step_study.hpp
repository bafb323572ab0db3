#pragma once

#include "replay/sample.hpp"
#include "replay/sentences/code_facts.hpp"
#include "replay/sentences/places.hpp"

namespace warpwalk::replay {

/// All that the clauses about one step are made from. The step must have a site.
class StepStudy {
 public:
  /// `lanes` and `chosen` are as for a Cast.
  StepStudy(const Replay& studied, uint32_t number, const Cast::WarpLanes& lanes, Cast::Choice chosen);
  StepStudy(const StepStudy&) = delete;
  StepStudy& operator=(const StepStudy&) = delete;

  /// Returns the sites that the first thread is at in the step, in order.
  [[nodiscard]] std::vector<uint32_t> sitesAt(uint32_t at) const;
  /// Returns what the threads touched when they were last at a site, in this step or shortly before it.
  [[nodiscard]] std::optional<Reach> reachAt(uint32_t accessSite) const;
  /// Returns the first thread's latest step at a site, if that is this step or shortly before it.
  [[nodiscard]] std::optional<uint32_t> latestStepAt(uint32_t wanted) const;
  /// Returns the site of the recent load or shuffle that gave the sample one of its nodes, if any did.
  [[nodiscard]] std::optional<uint32_t> siteOfNode(uint32_t node) const;
  /// Returns the reach of the load that gave the sample a node, if one did.
  [[nodiscard]] std::optional<Reach> reachOfNode(uint32_t node) const;

  /// The sample's graph. There must be a trace.
  [[nodiscard]] const ValueGraph& graph() const { return sample.trace->graph; }
  /// Returns the sample's formula for a node if it is short, and means the same to every thread. That needs
  /// Likeness::Verbatim too.
  [[nodiscard]] std::optional<std::string> quote(uint32_t node) const;
  /// Returns the latest of the sample's assignments to each variable in this step.
  [[nodiscard]] std::vector<ThreadTrace::Assignment> assignments() const;
  [[nodiscard]] const Variable& variableOf(const ThreadTrace::Assignment& assignment) const;

  const Replay& replay;
  const uint32_t step;
  const Site& site;
  const Cast::Choice choice;
  const Cast cast;
  const Places places;
  const CodeFacts facts;
  /// The first thread's trace at this step. If its trace ends sooner, it is at an earlier visit to the same site.
  Sample sample;
  bool sampleIsOfThisStep = true;  ///< If false, the sample has the right formulas, but not the right values.
};

}  // namespace warpwalk::replay
