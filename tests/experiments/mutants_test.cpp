// Tests the marking itself: each small change to a solution must fail, unless it leaves the answer right.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "experiments/marks.hpp"
#include "lesson/catalogue.hpp"
#include "source/tokens.hpp"
#include "support/support.hpp"

namespace warpwalk::test {
namespace {

using Replacements = std::vector<std::string>;

/// What may stand in the place of an operator, an index or a first value.
Replacements replacementsFor(std::string_view token) {
  static const std::map<std::string_view, Replacements> kTable{{"<", {"<=", ">"}},
                                                               {">", {">="}},
                                                               {">=", {">", "<"}},
                                                               {"==", {"!="}},
                                                               {"+", {"-"}},
                                                               {"-", {"+"}},
                                                               {"*", {"+"}},
                                                               {"/", {"%"}},
                                                               {"%", {"/"}},
                                                               {"+=", {"=", "-="}},
                                                               {"/=", {"/= 2 *"}},
                                                               {"&&", {"||"}},
                                                               {"||", {"&&"}},
                                                               {"max", {"min"}},
                                                               {"INT_MIN", {"0", "INT_MIN + 1"}},
                                                               {"threadIdx", {"blockIdx"}},
                                                               {"blockIdx", {"threadIdx"}},
                                                               {"blockDim", {"gridDim"}},
                                                               {"gridDim", {"blockDim"}},
                                                               {"x", {"y"}},
                                                               {"y", {"x"}},
                                                               {"tx", {"ty"}},
                                                               {"ty", {"tx"}},
                                                               {"row", {"col"}},
                                                               {"col", {"row"}},
                                                               {"rows", {"cols"}},
                                                               {"cols", {"rows"}},
                                                               {"i", {"t"}},
                                                               {"t", {"i"}},
                                                               {"atomicAdd", {"atomicExch", "atomicMax"}},
                                                               {"__shfl_down_sync", {"__shfl_up_sync"}}};
  if (const auto number = Value::parse(Scalar::I32, token)) {
    return {fmt::to_string(number->integer() + 1), fmt::to_string(number->integer() - 1)};
  }
  const auto entry = kTable.find(token);
  return entry != kTable.end() ? entry->second : Replacements{};
}

/// Every source that differs from a solution's kernel by one small change. Each one's key is the changed line, with its
/// number.
std::map<std::string, std::string> mutantsOf(const std::string& solution) {
  const std::string kernel = solution.substr(0, solution.find("// The same job"));
  const source::Tokens tokens = source::tokenise(kernel);
  std::map<std::string, std::string> mutants;

  // Adds the mutant in which the tokens from `first` to `last` are replaced.
  const auto change = [&](size_t first, size_t last, const std::string& replacement) {
    const size_t start = tokens[first].data() - kernel.data();
    const std::string text =
        std::string(kernel).replace(start, tokens[last].end() - tokens[first].begin(), replacement);
    const size_t line = text.rfind('\n', start) + 1;
    const auto number = std::count(text.begin(), text.begin() + static_cast<ptrdiff_t>(line), '\n') + 1;
    mutants[fmt::format("{}: {}", number, trim(text.substr(line, text.find('\n', line) - line)))] = text;
  };

  for (size_t i = std::ranges::find(tokens, "{") - tokens.begin(); i + 1 < tokens.size(); ++i) {
    if (tokens[i] == "if") change(i + 1, source::closingOf(tokens, i + 1), "(true)");
    if (tokens[i] == "?") change(i, i, "|| true ?");
    if (tokens[i] == "__syncthreads") change(i, i + 2, "");
    if (tokens[i] == "]" && tokens[i + 1] != ";") change(i, i, " + 1]");
    if (tokens[i] == "]" && tokens[i - 1] != "[") change(i, i, " - 1]");

    // The tokeniser gives a sign of two characters as two tokens.
    const std::string pair = std::string(tokens[i]).append(tokens[i + 1]);
    const bool isPair = source::isOneOf(pair, {">=", "==", "+=", "/=", "&&", "||", "++"});
    for (const std::string& other : replacementsFor(isPair ? pair : tokens[i])) change(i, isPair ? i + 1 : i, other);
    if (isPair) ++i;
  }
  return mutants;
}

/// Whether an answer passes its exercise. To save time, marking gives up after the first case with an error.
bool passesWithSeed(const std::string& id, const std::string& answer, uint32_t seed) {
  bool mistaken = false;
  const auto runCase = [&](const Request& request) -> std::optional<Recording> {
    if (mistaken) return std::nullopt;
    Recording recording = sharedEngine().run(request, engine::Engine::Keep::Findings);
    mistaken = recording.hasErrors();
    return recording;
  };
  const Request request{
      .target = id, .device = DeviceKind::Cpu, .maxPasses = 100'000, .seed = seed, .editedSource = answer};
  return experiments::markAnswer(request, *lesson::openTarget(id).exercise, runCase).passed();
}

std::vector<std::string> exerciseIds() {
  std::vector<std::string> ids;
  for (const lesson::Lesson& each : lesson::listLessons()) {
    if (each.file.exercise && each.id.starts_with("ex-")) ids.push_back(each.id);
  }
  return ids;
}

/// The mutants that leave an exercise's answer right. equivalent_mutants.tsv lists them, each with the reason.
std::set<std::string> equivalentMutantsOf(const std::string& id) {
  std::set<std::string> lines;
  for (const std::string& row : linesOf(readFile(inCheckout("tests/experiments/equivalent_mutants.tsv")))) {
    if (const std::vector<std::string> cells = split(row, '\t'); cells[0] == id) lines.insert(cells.at(1));
  }
  return lines;
}

class Marking : public ::testing::TestWithParam<std::string> {
 protected:
  static std::string solution() { return readFile(lesson::openTarget(GetParam()).serialSource); }
};

TEST_P(Marking, FailsEveryMutantThatIsNotEquivalent) {
  const auto mutants = mutantsOf(solution());
  ASSERT_GE(mutants.size(), 15);

  std::set<std::string> passing;
  uint32_t seed = 0;
  for (const auto& [line, text] : mutants) {
    if (passesWithSeed(GetParam(), text, ++seed)) passing.insert(line);
  }
  fmt::print("{} mutants\n", mutants.size());
  EXPECT_EQ(passing, equivalentMutantsOf(GetParam()));
}

TEST_P(Marking, PassesTheSolutionWhateverIsDrawn) {
  for (uint32_t seed = 0; seed < 20; ++seed) EXPECT_TRUE(passesWithSeed(GetParam(), solution(), seed)) << seed;
}

TEST_P(Marking, DrawsOtherSizesAndInputsFromEachSeed) {
  const lesson::Exercise exercise = *lesson::openTarget(GetParam()).exercise;
  const auto drawn = [&](uint32_t seed) {
    std::string text;
    for (const lesson::Setup& setup : experiments::drawCases(exercise, seed)) {
      text += nlohmann::json(setup.settings).dump();
    }
    return text;
  };
  EXPECT_EQ(drawn(1), drawn(1));
  EXPECT_NE(drawn(1), drawn(2));
}

INSTANTIATE_TEST_SUITE_P(Of, Marking, ::testing::ValuesIn(exerciseIds()),
                         [](const auto& each) { return replaced(each.param, "-", "_"); });

}  // namespace
}  // namespace warpwalk::test
