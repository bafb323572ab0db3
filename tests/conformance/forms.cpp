#include "conformance/forms.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <random>
#include <sstream>

#include "base/codecs.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "trace/device/limits.hpp"

namespace warpwalk::test {
namespace {

constexpr size_t kEdges = 24;
constexpr size_t kRandomCases = 160;

Form parseForm(const std::string& line) {
  const size_t colon = line.rfind(" : ");
  Form form{line.substr(0, colon)};
  const std::vector<PtxType> named = Mnemonic(line.substr(0, line.find(' '))).types();
  const PtxType last = named.back();
  const std::map<std::string, std::string> meanings{{"T", last.name()},
                                                    {"cell", last.name()},
                                                    {"D", named[0].name()},
                                                    {"W", PtxType{last.kind, 2 * last.bytes}.name()}};
  std::istringstream words(line.substr(colon + 3));
  for (std::string word; words >> word && word != "~";) {
    form.leavesCell = form.leavesCell || word == "cell";
    const std::string type = meanings.contains(word) ? meanings.at(word) : word;
    form.resultType.empty() ? void(form.resultType = type) : form.operandTypes.push_back(type);
  }
  if (AllowedError error; words >> error.relative >> error.absolute) {
    if (!(words >> error.largestOperand)) error.largestOperand = INFINITY;
    form.allowedError = error;
  }
  return form;
}

struct FloatFormat {
  uint32_t exponentBits;
  uint32_t fractionBits;

  explicit FloatFormat(PtxType type)
      : exponentBits(type.brain || type.bytes == 4 ? 8
                     : type.bytes == 2             ? 5
                                                   : 11),
        fractionBits(8 * type.bytes - 1 - exponentBits) {}

  [[nodiscard]] uint64_t sign() const { return uint64_t{1} << (exponentBits + fractionBits); }
  [[nodiscard]] uint64_t unit() const { return uint64_t{1} << fractionBits; }
  [[nodiscard]] uint64_t infinity() const { return sign() - unit(); }
  /// The nearest finite power of two.
  [[nodiscard]] uint64_t power(int64_t exponent) const {
    const int64_t bias = (int64_t{1} << (exponentBits - 1)) - 1;
    return static_cast<uint64_t>(std::clamp<int64_t>(bias + exponent, 1, 2 * bias)) << fractionBits;
  }
};

uint64_t edgeOf(PtxType type, size_t index) {
  if (type.packed) return edgeOf(type.part(), index) | edgeOf(type.part(), (7 * index + 3) % kEdges) << 16;
  if (!type.isFloat()) {
    const uint64_t top = uint64_t{1} << (8 * type.bytes - 1);
    const std::array<uint64_t, kEdges / 2> edges{0,    1,      2,        7,          0x7f, 0x80,
                                                 0xff, 0x8000, 0xffffff, 0x80000000, top,  top + 1};
    return lowBytes(index % 2 == 0 ? edges[index / 2] : ~edges[index / 2], type.bytes);
  }
  const FloatFormat f(type);
  const uint64_t half = f.unit() / 2;
  const uint64_t minus = f.sign();
  const std::array<uint64_t, kEdges> edges{
      // Zeros, subnormal numbers, the ends of the range, infinities, and a quiet and a signalling NaN.
      0, minus, 1, minus | (f.unit() - 1), f.unit(), f.infinity() - 1, minus | (f.infinity() - 1), f.infinity(),
      minus | f.infinity(), f.infinity() | half | 5, minus | f.infinity() | 3,
      // Around one, ties, and the ends of the integers.
      f.power(0), minus | f.power(0), f.power(0) + 1, f.power(0) - 1, f.power(-1), minus | f.power(0) | half,
      f.power(1) | half / 2, f.power(1) | half, f.power(-1 - int64_t{f.fractionBits}), f.power(16) - 1, f.power(31),
      minus | (f.power(31) + 1), f.power(63)};
  return edges[index];
}

uint64_t randomOf(PtxType type, std::mt19937_64& random) {
  if (type.packed) {
    const uint64_t low = randomOf(type.part(), random);
    return low | randomOf(type.part(), random) << 16;
  }
  const uint64_t bits = lowBytes(random(), type.bytes);
  const uint64_t style = random();
  if (style % 3 == 0) return bits;
  if (!type.isFloat()) return bits >> (style / 3 % (8 * type.bytes));
  // Numbers of like size, whose sums and products must round.
  const FloatFormat f(type);
  return (bits & (f.sign() | (f.unit() - 1))) |
         f.power(static_cast<int64_t>(style / 3 % (style % 3 == 1 ? 8 : 40)) - 4);
}

/// The operands that are no PTX type are counts, within the range for which the ISA defines a result.
uint64_t countOf(const std::string& kind, size_t index) {
  constexpr std::array<uint32_t, kEdges> kCounts{0,  1,  2,  3,  5,  7,  8,  13, 15,  16,  17,  24,
                                                 30, 31, 32, 33, 47, 63, 64, 65, 128, 255, 256, ~0U};
  const uint32_t count = kCounts[index % kEdges];
  return kind == "lane" ? count % 32 : kind == "byte" ? count % 256 : kind == "step" ? index % kEdges - 10 : count;
}

uint32_t bitsOf(const std::string& type) {
  return type == "pred" ? 1 : 8 * PtxType::parse(type).value_or(PtxType{}).bytes;
}

std::string declaration(const std::string& type, char name) {
  return type == "pred" ? fmt::format(".reg .pred %{};\n", name)
                        : fmt::format(".reg .b{} %{};\n", std::max(bitsOf(type), 16U), name);
}

}  // namespace

void makeChoices(const std::string& line, std::vector<std::string>& lines) {
  const size_t open = line.find('(');
  if (open == line.npos) return lines.push_back(line);
  const size_t close = line.find(')');
  for (const std::string& choice : split(line.substr(open + 1, close - open - 1), '|')) {
    makeChoices(line.substr(0, open) + choice + line.substr(close + 1), lines);
  }
}

std::vector<Form> readForms() {
  std::vector<std::string> lines;
  for (const std::string& line : linesOf(readFile(conformanceFile("forms.txt")))) {
    if (!line.empty() && line[0] != '#') makeChoices(line, lines);
  }
  std::vector<Form> forms;
  std::ranges::transform(lines, std::back_inserter(forms), parseForm);
  return forms;
}

std::vector<std::array<uint64_t, 4>> Form::cases() const {
  const size_t edgeCases = operandTypes.size() > 1 ? kEdges * kEdges : kWarpSize;
  std::vector<std::array<uint64_t, 4>> all(edgeCases + kRandomCases);
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): the recorded results are for these operands
  for (size_t operand = 0; operand < operandTypes.size(); ++operand) {
    const auto type = PtxType::parse(operandTypes[operand]);
    for (size_t i = 0; i < all.size(); ++i) {
      const size_t edge = (i >= edgeCases || operand > 1 ? random() : operand == 0 ? i : i / kEdges) % kEdges;
      // Some warps are all false and some all true.
      all[i][operand] = !type                             ? countOf(operandTypes[operand], edge)
                        : operandTypes[operand] == "pred" ? (i / kWarpSize % 3 == 2 ? random() : i / kWarpSize % 3) & 1
                        : i < edgeCases                   ? edgeOf(*type, edge)
                                                          : randomOf(*type, random);
    }
  }
  return all;
}

std::string Form::ptx() const {
  std::string body = declaration(resultType, 'd');
  for (size_t i = 0; i < operandTypes.size(); ++i) {
    const char name = "abce"[i];
    body += declaration(operandTypes[i], name);
    body += operandTypes[i] == "pred"
                ? fmt::format("ld.u32 %word, [%in+{}]; setp.ne.u32 %{}, %word, 0;\n", 8 * i, name)
                : fmt::format("ld.b{} %{}, [%in+{}];\n", std::max(bitsOf(operandTypes[i]), 16U), name, 8 * i);
  }
  const std::string cell = text.find("%shared") != text.npos ? "%shared" : "%global";
  if (text.find(cell) != text.npos) body += fmt::format("st.b{} [{}], %a;\n", bitsOf(operandTypes[0]), cell);
  body += text + ";\n";
  if (leavesCell) body += fmt::format("ld.volatile.b{} %d, [{}];\n", bitsOf(resultType), cell);
  body += resultType == "pred" ? "selp.u32 %word, 1, 0, %d; st.u32 [%global], %word;\n"
                               : fmt::format("st.b{} [%global], %d;\n", std::max(bitsOf(resultType), 16U));
  return fmt::format(R"(.version 9.0
.target sm_90
.address_size 64
.file 1 "form.cu"
.visible .global .align 8 .b8 operands[{}];
.visible .global .align 8 .b8 results[{}];
.visible .entry form() {{
.shared .align 8 .b8 cells[256];
.reg .b32 %word, %thread, %index;
.reg .b64 %in, %global, %shared;
.loc 1 1 1
mov.u32 %thread, %tid.x; mov.u32 %index, %ctaid.x; mad.lo.u32 %index, %index, 32, %thread;
cvta.global.u64 %in, operands; mad.wide.u32 %in, %index, 32, %in;
cvta.global.u64 %global, results; mad.wide.u32 %global, %index, 8, %global;
cvta.shared.u64 %shared, cells; mad.wide.u32 %shared, %thread, 8, %shared;
{}ret;
}}
)",
                     32 * cases().size(), 8 * cases().size(), body);
}

FormRun::FormRun(const Form& form) : ptx(form.ptx()), module(ptx) {
  const auto cases = form.cases();
  launch = {.program = {.symbol = "form"}, .grid = {size32(cases) / kWarpSize}, .block = {kWarpSize}};
  for (const ptx::ModuleVariable& variable : module.variables()) {
    buffers.emplace_back(variable.array).hidden = false;
    symbols.push_back(variable.symbol);
    memory.push_back(Contents::holding(variable.initial));
  }
  std::memcpy(memory[0].bytes.data(), cases.data(), memory[0].bytes.size());
}

std::vector<uint64_t> FormRun::results() const {
  std::vector<uint64_t> values(memory.back().bytes.size() / 8);
  std::memcpy(values.data(), memory.back().bytes.data(), memory.back().bytes.size());
  return values;
}

std::filesystem::path conformanceFile(std::string_view name) {
  return (dataFolder() / "../../../tests/conformance" / name).lexically_normal();
}

std::string encodeResults(const FormResults& results) {
  std::string text;
  for (const auto& [form, values] : results) text += fmt::format("{}\t{:x}\n", form, fmt::join(values, " "));
  return compressed(text, Effort::Thorough);
}

FormResults decodeResults(const std::string& file) {
  const std::optional<std::string> text = decompressed(file, kGiB);
  if (!text) fail("damaged results");
  FormResults results;
  for (const std::string& line : linesOf(*text)) {
    const size_t tab = line.find('\t');
    std::vector<uint64_t>& values = results[line.substr(0, tab)];
    std::istringstream words(line.substr(tab));
    for (uint64_t value = 0; words >> std::hex >> value;) values.push_back(value);
  }
  return results;
}

}  // namespace warpwalk::test
