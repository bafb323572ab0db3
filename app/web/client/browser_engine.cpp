#include "web/client/browser_engine.hpp"

#include "web/client/host.hpp"

namespace warpwalk::web {
namespace {

constexpr const char* kWhatHasACompiler =
    "Edited or pasted code needs one. Your teacher can give the class one with `warpwalk serve --class`, and warpwalk "
    "on your own computer has one too.";

/// The script answers with bytes, with nothing for a missing file, or with a text that says why it failed.
std::optional<std::string> bytesFrom(const val& response) {
  if (response.isString()) throw std::runtime_error(response.as<std::string>());
  return response.isUndefined() ? std::nullopt : std::optional(bytesOf(response));
}

std::string answerOfClassServer(const CompileJob& job) {
  std::optional<std::string> answer = bytesFrom(host().call<val>("compile", bytesOver(job.encoded())));
  if (!answer) throw std::runtime_error("The class's server has no compiler any more.");
  return std::move(*answer);
}

/// Finds answers in a static site's packs.
class ReadyAnswers {
 public:
  std::string operator()(CompileJob job) {
    // A sweep for a card asks for that card's architecture. The site has the oldest that will do, which runs on it too.
    if (!job.options.optimised && !job.options.mayRaiseArch && !has(job)) {
      job.options.arch = compile::Options{}.arch;
      job.options.mayRaiseArch = true;
    }
    if (has(job)) return packs_[job.packPath()][digestOf(job.encoded())];
    throw std::runtime_error(
        "That has to be compiled anew, and this site has no compiler. The values that the sliders offer need none.");
  }

 private:
  bool has(const CompileJob& job) {
    const std::string path = job.packPath();
    if (!packs_.contains(path)) {
      const std::optional<std::string> pack = bytesFrom(host().call<val>("download", path));
      // Some hosts answer with a page of their own for a file that they lack.
      if (!pack || pack->starts_with('<')) {
        throw std::runtime_error(fmt::format("This site has no compiler. {}", kWhatHasACompiler));
      }
      packs_[path] = filesIn(*pack);
    }

    return packs_[path].contains(digestOf(job.encoded()));
  }

  std::map<std::string, Files> packs_;
};

JobCompiler::Ask answersFor(Hosting hosting) {
  if (hosting == Hosting::Class) return answerOfClassServer;
  if (hosting == Hosting::Site) return ReadyAnswers();
  return [](const CompileJob&) -> std::string {
    throw std::runtime_error(fmt::format("This page plays recordings, and has no compiler. {}", kWhatHasACompiler));
  };
}

}  // namespace

BrowserEngine::BrowserEngine(Hosting hosting)
    : compiler(answersFor(hosting)), backend(compiler, []() -> std::unique_ptr<Gpu> { fail("it ran in a browser"); }) {}

}  // namespace warpwalk::web
