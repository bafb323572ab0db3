#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <set>

#include "analysis/observer_list.hpp"
#include "trace/print_format.hpp"

namespace warpwalk::analysis {
namespace {

/// The size of CUDA's own printf buffer.
constexpr size_t kMostOutputBytes = size_t{1} << 20;

/// Replaces each `*` of a conversion, as in `%*d`, by the width or precision that was passed for it.
std::string withStarsFilledIn(std::string conversion, std::span<const uint64_t> stars) {
  for (const uint64_t bits : stars) {
    const size_t star = conversion.find('*');
    const auto number = static_cast<int32_t>(bits);
    // A negative precision counts as none.
    if (number < 0 && conversion[star - 1] == '.') {
      conversion.erase(star - 1, 2);
    } else {
      conversion.replace(star, 1, fmt::to_string(number));
    }
  }
  return conversion;
}

/// Whether a conversion has flags, a width, a precision, a size and a letter, in that order, and asks for no huge
/// field.
bool isWellFormed(std::string_view conversion) {
  constexpr size_t kMostDigits = 6;
  const auto skip = [&](std::string_view letters, size_t most) {
    conversion.remove_prefix(std::min(conversion.find_first_not_of(letters), most));
  };

  conversion.remove_prefix(1);
  skip("-+ #0", conversion.size());
  skip("0123456789", kMostDigits);
  skip(".", 1);
  skip("0123456789", kMostDigits);
  skip(conversion[0] == 'h' ? "h" : "l", 2);
  return conversion.size() == 1;
}

/// Formats one value. NVIDIA's driver hands each conversion to the host's C library, and so does this. For `%s`,
/// `string` is the text that the value points to.
std::string converted(std::string conversion, Value value, const std::string& string) {
  if (!isWellFormed(conversion)) return conversion;

  // The size modifier must suit the type that is passed below, and a browser's long and pointers have only 32 bits.
  const char letter = conversion.back();
  const bool isWide = isInteger(value.type) && sizeOf(value.type) == 8 && letter != 'c' && letter != 's';
  if (isWide || !isInteger(value.type) || letter == 'c' || letter == 's') {
    std::erase_if(conversion, [](char c) { return c == 'l' || c == 'h'; });
  }
  if (letter == 'p') {
    conversion.back() = value.bits == 0 ? 's' : 'x';
    conversion.insert(1, value.bits == 0 ? "" : "#");
  }
  if (isWide && conversion.back() != 's') conversion.insert(conversion.size() - 1, "ll");

  const auto print = [&](auto argument) {
    std::string text(std::max(std::snprintf(nullptr, 0, conversion.c_str(), argument), 0), '\0');
    std::snprintf(text.data(), text.size() + 1, conversion.c_str(), argument);
    return text;
  };
  if (letter == 's') return print(value.bits == 0 ? nullptr : string.c_str());
  if (letter == 'p' && value.bits == 0) return print("(nil)");
  if (isFloat(value.type)) return print(value.number());
  return isWide ? print(value.bits) : print(static_cast<uint32_t>(value.bits));
}

/// Puts together what the kernel's printf calls wrote, and warns of formats that a GPU cannot print.
class PrintOutput final : public Observer {
 public:
  using Observer::Observer;

  void consume(const EventLog& batch) override;
  void consumeDigest(const BlockDigest& digest) override { consume(digest.outward.packed); }
  void finish(LaunchRecord& record, std::vector<Finding>& findings) override;
  [[nodiscard]] bool runsOnDeviceThread() const override { return true; }

 private:
  /// The arguments that a thread has logged for its next printf.
  struct Call {
    std::vector<uint64_t> arguments;
    std::map<size_t, std::string> strings;  ///< The text for each `%s`, by the index of its argument.
  };

  void print(std::string_view format, const Call& call);

  std::map<ThreadId, Call> calls_;
  std::set<uint32_t> printingSites_;  ///< The printf sites that some thread reached.
  std::string text_;
};

void PrintOutput::consume(const EventLog& batch) {
  for (const Event& event : batch.events) {
    const Site& site = siteOf(event);
    const bool isPrintf = site.kind == SiteKind::PrintArgument || site.kind == SiteKind::Print;
    if (!isPrintf || text_.size() >= kMostOutputBytes) continue;

    batch.forEachLane(event, [&](uint32_t lane, const uint64_t* words) {
      Call& call = calls_[event.threadOf(lane)];
      if (site.kind == SiteKind::Print) {
        if (text_.size() < kMostOutputBytes) print(site.text, call);
        printingSites_.insert(event.site);
        calls_.erase(event.threadOf(lane));
      } else if (site.operation.printsLetter) {
        call.strings[call.arguments.size()] += static_cast<char>(words[0]);
      } else {
        call.arguments.push_back(words[0]);
      }
    });
  }
}

void PrintOutput::print(std::string_view format, const Call& call) {
  const std::vector<uint64_t>& arguments = call.arguments;
  size_t next = 0;
  for (const FormatPiece& piece : parsePrintFormat(format)) {
    if (piece.arguments.empty() || next + piece.arguments.size() > arguments.size()) {
      text_ += piece.text;
      continue;
    }

    const std::span stars = std::span(arguments).subspan(next, piece.arguments.size() - 1);
    next += piece.arguments.size();
    const auto string = call.strings.find(next - 1);
    text_ += converted(withStarsFilledIn(piece.text, stars), {piece.arguments.back(), arguments[next - 1]},
                       string != call.strings.end() ? string->second : "");
  }
}

void PrintOutput::finish(LaunchRecord& record, std::vector<Finding>& findings) {
  if (text_.size() >= kMostOutputBytes) text_ += "\n(printf's output stops here, after 1 MiB)\n";
  record.output = std::move(text_);

  for (const uint32_t index : printingSites_) {
    const Site& site = siteAt(index);
    const std::optional<FormatFlaw> flaw = flawOf(site.text);
    if (!flaw) continue;
    findings.push_back({.kind = FindingKind::PrintFormat,
                        .text = fmt::format("a GPU's printf cannot print {}. From there on it prints "
                                            "something other than the values, or the kernel faults.",
                                            flaw->what),
                        .hint = std::string(flaw->hint),
                        .file = launch().program.files[site.line.file],
                        .lines = {site.line.line},
                        .leadLine = site.line.line});
  }
}

}  // namespace

std::unique_ptr<Observer> makePrintOutput(const ObserverContext& context) {
  return std::make_unique<PrintOutput>(context);
}

}  // namespace warpwalk::analysis
