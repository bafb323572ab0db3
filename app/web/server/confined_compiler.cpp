#include "web/server/confined_compiler.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <reproc++/drain.hpp>
#include <thread>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "compile/toolkit_compiler.hpp"
#include "protocol/pipes.hpp"
#include "web/compiling/compile_job.hpp"
#include "web/server/sandbox.hpp"

// A job and its answer each go through the pipe as a length of eight bytes, and then that many bytes.
namespace warpwalk::web {
namespace {

constexpr uint64_t kMostAnswerBytes = 32 * kMiB;

std::string withLength(std::string_view bytes) {
  const uint64_t length = bytes.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof(length)).append(bytes);
}

void limit(int resource, rlim_t most) {
  const rlimit both{most, most};
  if (setrlimit(static_cast<__rlimit_resource_t>(resource), &both) != 0) _exit(1);
}

/// Does one job, in a process of its own.
[[noreturn]] void answerOneJob(compile::Compiler& compiler) {
  setpgid(0, 0);
  limit(RLIMIT_AS, kCompilerMemory);
  limit(RLIMIT_FSIZE, kMostAnswerBytes);
  limit(RLIMIT_NOFILE, 256);
  limit(RLIMIT_CORE, 0);

  uint64_t length = 0;
  if (std::fread(&length, sizeof(length), 1, stdin) != 1) _exit(1);
  std::string job(length, '\0');
  if (std::fread(job.data(), 1, length, stdin) != length) _exit(1);

  // A job that is not done in half a second gives way to all others.
  std::thread([] {
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    setpriority(PRIO_PGRP, 0, PRIO_MAX);
  }).detach();

  const std::string answer = withLength(answerTo(CompileJob::decoded(job), compiler));
  std::fwrite(answer.data(), 1, answer.size(), stdout);
  _exit(std::fflush(stdout));
}

}  // namespace

int answerCompileJobs() {
  // Anywhere else, emptying /tmp would do harm.
  if (programFolder() != kProgramFolderInSandbox) fail("this command is for `warpwalk serve --class` to start");

  // NVRTC's first compile is slow, so it is done before the jobs inherit this process.
  compile::NvrtcCompiler compiler;
  answerTo({.name = "first.cu", .text = "__global__ void first() {}"}, compiler);

  // Each job has a new process and an empty /tmp, so nothing is left of one student's code for the next.
  while (true) {
    const pid_t child = fork();
    if (child == 0) answerOneJob(compiler);
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0) return 1;
    for (const std::filesystem::path& left : std::filesystem::directory_iterator("/tmp")) remove_all(left);
  }
}

// Writing to a sandbox that has died must be an error, not the end of this process.
ConfinedCompiler::ConfinedCompiler() { std::signal(SIGPIPE, SIG_IGN); }
ConfinedCompiler::~ConfinedCompiler() = default;

void ConfinedCompiler::start() {
  static const std::vector<std::string> command = sandboxCommand();
  reproc::options options;
  options.env.behavior = reproc::env::empty;
  options.redirect.err.type = reproc::redirect::pipe;
  options.stop.first = {reproc::stop::kill, reproc::infinite};

  auto sandbox = std::make_unique<reproc::process>();
  if (const std::error_code error = sandbox->start(command, options)) {
    fail("{} did not start: {}", command[0], error.message());
  }
  sandbox_ = std::move(sandbox);
}

std::optional<std::string> ConfinedCompiler::read(size_t bytes, const std::function<bool()>& giveUp) {
  std::string read(bytes, '\0');
  const protocol::PipeRead status = protocol::readFrom(*sandbox_, read.data(), bytes, giveUp);
  if (status == protocol::PipeRead::GaveUp) return std::nullopt;
  if (status == protocol::PipeRead::Done) return read;

  std::string lastWords;
  const std::error_code unread = reproc::drain(*sandbox_, reproc::sink::null, reproc::sink::string(lastWords));
  throw Error(unread ? unread.message() : std::string(trim(lastWords)));
}

std::optional<std::string> ConfinedCompiler::answer(std::string_view job, const std::function<bool()>& giveUp) {
  if (sandbox_ == nullptr || !protocol::isAlive(*sandbox_)) start();
  protocol::writeTo(*sandbox_, withLength(job));

  std::optional<std::string> answer;
  try {
    if (const std::optional<std::string> length = read(sizeof(uint64_t), giveUp)) {
      const uint64_t bytes = loadBits(length->data(), length->size());
      if (bytes > kMostAnswerBytes) fail("its answer is too large");
      answer = read(bytes, giveUp);
    }
  } catch (const Error&) {
    sandbox_.reset();
    throw;
  }
  if (!answer) sandbox_.reset();
  return answer;
}

}  // namespace warpwalk::web
