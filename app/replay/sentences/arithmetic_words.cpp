#include "replay/sentences/arithmetic_words.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"

namespace warpwalk::replay {
namespace {

using FormulaNode = ValueGraph::Node;

/// The cells that go into a longer formula are not named.
constexpr size_t kMostStudiedNodes = 64;

/// The words for an operation on two values. In the formats, {0} is the left one and {1} the right.
struct OperationWords {
  std::string_view verb;
  std::string_view inPlace;  ///< For `left = left op right`.
  std::string_view ofTwo;    ///< For a result that goes somewhere else.
  std::string_view result;
  bool commutes = true;
};

std::optional<OperationWords> wordsOfOperation(const FormulaNode& node) {
  if (node.operands[1] == kNone || node.operands[2] != kNone) return std::nullopt;
  const std::string& name = node.name;
  if (node.kind == FormulaNode::Kind::Operation) {
    if (name == "+") return {{"add", "{1} to {0}", "{0} and {1}", "the sum"}};
    if (name == "-") return {{"subtract", "{1} from {0}", "{1} from {0}", "the difference", false}};
    if (name == "*") return {{"multiply", "{0} by {1}", "{0} by {1}", "the product"}};
    if (name == "/") return {{"divide", "{0} by {1}", "{0} by {1}", "the result", false}};
  } else if (node.kind == FormulaNode::Kind::Call) {
    // These are the toolkit's functions: a user's own are never shown as calls.
    if (name == "max" || name == "fmax" || name == "fmaxf") {
      return {{"keep", "the larger of {0} and {1}", "the larger of {0} and {1}", "it"}};
    }
    if (name == "min" || name == "fmin" || name == "fminf") {
      return {{"keep", "the smaller of {0} and {1}", "the smaller of {0} and {1}", "it"}};
    }
  }
  return std::nullopt;
}

/// Puts the sample's formula for one value into words that hold for all the threads.
class FormulaTeller {
 public:
  /// The value goes into the cells of a reach, or else into the variable of a node.
  struct Target {
    const Reach* cells = nullptr;
    uint32_t variable = kNone;
    std::string words;
  };

  FormulaTeller(const StepStudy& study, Likeness likeness, Target target)
      : study_(study), cast_(study.cast), graph_(study.graph()), likeness_(likeness), target_(std::move(target)) {}

  [[nodiscard]] std::optional<std::string> clauseFor(uint32_t value) const {
    if (value == kNone || likeness_ == Likeness::None) return std::nullopt;
    if (const std::optional<Term> term = termOf(value)) return moveClause(*term);

    const std::optional<OperationWords> operation = wordsOfOperation(graph_[value]);
    if (!operation) return std::nullopt;
    uint32_t left = graph_[value].operands[0];
    uint32_t right = graph_[value].operands[1];
    if (operation->commutes && isTarget(right)) std::swap(left, right);
    if (!isTarget(left)) return combiningClause(*operation, left, right);

    if (const std::optional<Term> other = termOf(right)) return inPlaceClause(*operation, *other);
    return graph_[value].name == "+" ? productClause(right) : std::nullopt;
  }

  /// Names the cells that go into a formula which is too long for `clauseFor`.
  [[nodiscard]] std::optional<std::string> sourcesClause(uint32_t value) const {
    if (value == kNone || likeness_ == Likeness::None) return std::nullopt;
    const FormulaNode& top = graph_[value];
    const bool adds = top.kind == FormulaNode::Kind::Operation && top.name == "+" && isTarget(top.operands[0]);

    std::vector<Reach> sources;
    std::vector<uint32_t> nodes{adds ? top.operands[1] : value};
    for (size_t next = 0; next < nodes.size(); ++next) {
      if (next == kMostStudiedNodes) return std::nullopt;
      const FormulaNode& node = graph_[nodes[next]];
      if (node.kind == FormulaNode::Kind::Loaded) {
        std::optional<Reach> cells = study_.reachOfNode(nodes[next]);
        if (!cells) return std::nullopt;
        sources.push_back(std::move(*cells));
      } else if (node.kind != FormulaNode::Kind::Named) {
        std::ranges::copy_if(node.operands, std::back_inserter(nodes), [](uint32_t each) { return each != kNone; });
      }
    }
    if (sources.empty()) return std::nullopt;

    const std::string cells = study_.places.wordsFor(sources);
    if (adds) {
      return fmt::format("{} out a value from {}, and {} it to {}", cast_.each("work"), cells, cast_.verb("add"),
                         target_.words);
    }
    return fmt::format("{} out {} from {}", cast_.each("work"), target_.words, cells);
  }

 private:
  /// An operand that can be named for all the threads.
  struct Term {
    std::string words;
    std::optional<Reach> cells;  ///< Present if it was loaded.
    bool comesFromOutside = false;
  };

  [[nodiscard]] std::optional<Term> termOf(uint32_t node) const {
    if (const std::optional<uint32_t> site = study_.siteOfNode(node);
        site && study_.replay.program().sites[*site].isShuffle()) {
      // Only the shuffle's own step tells of the lanes that have no source.
      const std::optional<uint32_t> step = study_.latestStepAt(*site);
      if (!step) return std::nullopt;
      const Shuffled shuffled = shuffledAt(study_, *step);
      const bool isWholeTruth = !shuffled.someHaveNoSource || step == study_.step;
      return Term{.words = isWholeTruth ? shuffled.words : "the shuffled value", .comesFromOutside = true};
    }
    if (graph_[node].kind == FormulaNode::Kind::Loaded) {
      std::optional<Reach> cells = study_.reachOfNode(node);
      if (!cells || !cells->isOfWholeCells()) return std::nullopt;
      return Term{study_.places.wordsFor(*cells), cells, true};
    }

    if (graph_[node].kind == FormulaNode::Kind::Named && graph_[node].variable != kNone) {
      const Variable& variable = study_.replay.program().variables[graph_[node].variable];
      if (variable.length > 0) return Term{"a cell of " + variable.name};
    }
    const bool isQuotable = likeness_ == Likeness::Verbatim || graph_[node].kind == FormulaNode::Kind::Named;
    const std::optional<std::string> quote = isQuotable ? study_.quote(node) : std::nullopt;
    return quote ? std::optional(Term{*quote}) : std::nullopt;
  }

  /// Whether a node is what the target held before.
  [[nodiscard]] bool isTarget(uint32_t node) const {
    const FormulaNode& operand = graph_[node];
    if (target_.cells == nullptr) {
      const FormulaNode& assigned = graph_[target_.variable];
      return operand.kind == FormulaNode::Kind::Named && operand.variable == assigned.variable &&
             operand.frameOffset == assigned.frameOffset;
    }
    const std::optional<Reach> cells = study_.reachOfNode(node);
    return cells && cells->distanceFrom(*target_.cells) == 0;
  }

  [[nodiscard]] std::optional<std::string> moveClause(const Term& source) const {
    if (target_.cells == nullptr) {
      if (!source.comesFromOutside) return std::nullopt;
      return fmt::format("{} {} into {}", cast_.each(source.cells ? "read" : "take"), source.words, target_.words);
    }
    const Reach& target = *target_.cells;
    if (!source.cells) {
      return fmt::format("{} {} to {}{}", cast_.each("write"), source.words, target_.words,
                         target.isShared() ? ", in shared memory" : "");
    }

    // A block that fills its shared memory, or empties it, works as one.
    const Places& places = study_.places;
    const std::string_view turned = places.isTransposeOf(target, *source.cells) ? ", so that rows become columns" : "";
    if (target.isShared() && !source.cells->isShared() && cast_.isEveryone() && places.regionWords(target)) {
      if (const std::optional<std::string> region = places.regionWords(*source.cells)) {
        const bool saysEach = cast_.scope() == Cast::Scope::Launch;
        return fmt::format("{} {} into {} in shared memory, one cell {}{}",
                           saysEach ? "each block copies" : cast_.together("copy"), *region, places.rangeWords(target),
                           saysEach ? "for each thread" : "each", turned);
      }
    }
    return fmt::format("{} {} into {}{}", cast_.each("copy"), source.words, target_.words, turned);
  }

  [[nodiscard]] std::string inPlaceClause(const OperationWords& operation, const Term& other) const {
    const Places& places = study_.places;
    const std::optional<std::string> beside =
        target_.cells != nullptr && other.cells ? places.besideWords(*other.cells, *target_.cells) : std::nullopt;
    if (beside && operation.verb == "add") {
      if (const auto direction = places.isOwn(*target_.cells) ? places.directionWords(*other.cells) : std::nullopt) {
        return fmt::format("{} the cell {}, into {}", cast_.each("add"), *direction, places.rangeWords(*target_.cells));
      }
      return fmt::format("{} {}, and {} {}", cast_.each("take"), target_.words, cast_.verb("add"), *beside);
    }

    // "It" can only follow what it stands for.
    const bool targetIsFirst = operation.inPlace.find("{0}") < operation.inPlace.find("{1}");
    const std::string& words = beside && targetIsFirst ? *beside : other.words;
    return cast_.each(operation.verb) + " " + fmt::format(fmt::runtime(operation.inPlace), target_.words, words);
  }

  /// Tells `target += a * b`.
  [[nodiscard]] std::optional<std::string> productClause(uint32_t product) const {
    const FormulaNode& node = graph_[product];
    if (node.kind != FormulaNode::Kind::Operation || node.name != "*") return std::nullopt;
    std::optional<Term> first = termOf(node.operands[0]);
    std::optional<Term> second = termOf(node.operands[1]);
    if (!first || !second) return std::nullopt;
    if (!first->cells) std::swap(first, second);
    return fmt::format("{} {} by {}, and {} the product to {}", cast_.each("multiply"), first->words, second->words,
                       cast_.verb("add"), target_.words);
  }

  [[nodiscard]] std::optional<std::string> combiningClause(const OperationWords& operation, uint32_t left,
                                                           uint32_t right) const {
    const std::optional<Term> first = termOf(left);
    const std::optional<Term> second = termOf(right);
    if (!first || !second) return std::nullopt;

    std::string operands = fmt::format(fmt::runtime(operation.ofTwo), first->words, second->words);
    if (operation.verb == "add" && first->cells && second->cells && first->cells->distanceFrom(*second->cells) != 0) {
      operands = study_.places.wordsFor(std::vector{*first->cells, *second->cells});
    }
    return fmt::format("{} {}, and {} {} in {}", cast_.each(operation.verb == "keep" ? "take" : operation.verb),
                       operands, cast_.verb("put"), operation.result, target_.words);
  }

  const StepStudy& study_;
  const Cast& cast_;
  const ValueGraph& graph_;
  Likeness likeness_;
  Target target_;
};

}  // namespace

std::optional<std::string> storedValueClause(const StepStudy& study, uint32_t site, const Reach& target) {
  if (study.sample.trace == nullptr || !target.isOfWholeCells()) return std::nullopt;
  const uint32_t value = study.sample.trace->moments[study.sample.moment].value;
  if (value == kNone) return std::nullopt;

  // In `a = inside ? b[i] : 0`, the log may show that every thread has stored what it loaded.
  Likeness likeness = study.facts.likenessAt(site);
  if (const auto source = likeness == Likeness::None ? study.reachOfNode(value) : std::nullopt) {
    if (source->values == target.values) likeness = Likeness::Shape;
  }

  const FormulaTeller teller(study, likeness, {.cells = &target, .words = study.places.wordsFor(target)});
  const std::optional<std::string> clause = teller.clauseFor(value);
  return clause ? clause : teller.sourcesClause(value);
}

std::optional<std::string> assignedValueClause(const StepStudy& study) {
  const std::vector<ThreadTrace::Assignment> assigned = study.sample.assigned();
  if (assigned.size() != 1) return std::nullopt;

  // Which cell of a local array is assigned may differ from thread to thread.
  const FormulaNode& node = study.graph()[assigned[0].node];
  const Variable& variable = study.variableOf(assigned[0]);
  const FormulaTeller teller(
      study, study.facts.likenessOf(node.variable, assigned[0].line),
      {.variable = assigned[0].node, .words = variable.length > 0 ? "a cell of " + variable.name : node.name});
  const std::optional<std::string> clause = teller.clauseFor(node.operands[0]);
  return clause || study.site.kind != SiteKind::Statement ? clause : teller.sourcesClause(node.operands[0]);
}

Shuffled shuffledAt(const StepStudy& study, uint32_t step) {
  const ShuffleMode mode = study.replay.siteOf(step)->operation.shuffleMode;
  Shuffled shuffled{"a value from a lane of the same warp"};
  std::set<uint32_t> sources;
  std::set<int> distances;
  study.cast.forEachEvent(step, kNone, [&](size_t index, const Event&, const uint64_t* words) {
    const auto inputs = std::bit_cast<CollectiveInputs>(words[0]);
    const uint32_t lane = study.cast.threads()[index].thread % kWarpSize;
    const std::optional<uint32_t> source = shuffleSource(mode, lane, inputs.selector, inputs.clamp);
    shuffled.someHaveNoSource = shuffled.someHaveNoSource || !source;
    if (!source) return;
    sources.insert(*source);
    const int distance = static_cast<int>(*source) - static_cast<int>(lane);
    distances.insert(mode == ShuffleMode::Butterfly ? std::abs(distance) : distance);
  });

  const int distance = distances.size() == 1 ? *distances.begin() : 0;
  const std::string places = counted(std::abs(distance), "place");
  if (sources.size() == 1 && mode == ShuffleMode::Index) {
    shuffled.words = fmt::format("a value from lane {}", *sources.begin());
  } else if (distance != 0 && mode == ShuffleMode::Butterfly) {
    shuffled.words = fmt::format("a value from a partner lane {} away", places);
  } else if (distance != 0) {
    shuffled.words =
        fmt::format("a value from the lane {} to {} {}", places, study.cast.their(), distance > 0 ? "right" : "left");
  }
  return shuffled;
}

}  // namespace warpwalk::replay
