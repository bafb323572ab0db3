#include "runtime/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>

#include "base/error.hpp"

namespace warpwalk::runtime {
namespace {

using stand_in::Order;

constexpr size_t kMostKeptOutput = size_t{16} << 20;
constexpr std::chrono::milliseconds kBetweenReports{200};

/// Gives `ours` one end, and returns the program's. Writing to a socket whose reader has gone raises no signal.
Descriptor connect(Descriptor& ours) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail("cannot start the program: {}", std::strerror(errno));
  }
  ours = Descriptor(ends[0]);
  return Descriptor(ends[1]);
}

/// For the standard streams, which a program may open again as /dev/stdout. That works only for a pipe.
Descriptor pipeTo(Descriptor& ours, bool weRead) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot start the program: {}", std::strerror(errno));
  ours = Descriptor(ends[weRead ? 0 : 1]);
  fcntl(ours.number(), F_SETFL, O_NONBLOCK);
  return Descriptor(ends[weRead ? 1 : 0]);
}

void keep(std::string& kept, std::string_view more) {
  if (kept.size() > kMostKeptOutput) return;
  kept += more;
  if (kept.size() > kMostKeptOutput) kept += "\n(warpwalk keeps no more than 16 MiB of output)\n";
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Child::Child(const std::filesystem::path& program, const std::vector<std::string>& arguments, const std::string& folder,
             Console& console, std::function<RunStatus()> progress)
    : console_(console), progress_(std::move(progress)) {
  if (!folder.empty() && !std::filesystem::is_directory(folder)) fail("the program's folder, {}, is gone", folder);
  const std::array<std::pair<Descriptor, int>, 5> theirs{
      {{connect(calls_), stand_in::kCallDescriptor},
       {pipeTo(crashes_, true), stand_in::kCrashDescriptor},
       {console.sharesInput ? Descriptor() : pipeTo(input_, false), STDIN_FILENO},
       {pipeTo(output_, true), STDOUT_FILENO},
       {pipeTo(errors_, true), STDERR_FILENO}}};
  std::vector<const char*> words;
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  words.push_back(nullptr);
  process_ = fork();
  if (process_ < 0) fail("cannot start the program: {}", std::strerror(errno));
  if (process_ == 0) {
    for (const auto& [descriptor, number] : theirs) {
      if (descriptor.number() >= 0) dup2(descriptor.number(), number);
    }
    std::signal(SIGPIPE, SIG_DFL);
    if (folder.empty() || chdir(folder.c_str()) == 0) execv(program.c_str(), const_cast<char* const*>(words.data()));
    std::perror(errno == EACCES ? "the temporary folder does not let programs run, so set TMPDIR to one that does"
                                : "the system refused it");
    _exit(127);
  }
  pump_ = std::jthread([this](const std::stop_token& stop) { pump(stop); });
}

Child::~Child() {
  if (!pump_.joinable()) return;
  kill();
  wait();
}

void Child::send(const void* from, uint64_t bytes) {
  for (uint64_t done = 0; done < bytes;) {
    const ssize_t count = ::send(calls_.number(), static_cast<const char*>(from) + done, bytes - done, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) throw ProgramGone();
    done += std::max<ssize_t>(count, 0);
  }
}

void Child::receive(void* into, uint64_t bytes) {
  for (uint64_t done = 0; done < bytes;) {
    const ssize_t count = recv(calls_.number(), static_cast<char*>(into) + done, bytes - done, 0);
    if (count == 0 || (count < 0 && errno != EINTR)) throw ProgramGone();
    done += std::max<ssize_t>(count, 0);
  }
}

stand_in::Call Child::nextCall() {
  stand_in::Call call;
  receive(&call, sizeof(call));
  call.function.back() = '\0';
  return call;
}

void Child::read(void* into, uint64_t address, uint64_t bytes) {
  give({Order::Kind::Send, address, bytes});
  receive(into, bytes);
}

std::string Child::readText(uint64_t address) {
  give({Order::Kind::SendText, address});
  uint64_t length = 0;
  receive(&length, sizeof(length));
  std::string text(length, '\0');
  receive(text.data(), length);
  return text;
}

void Child::write(uint64_t address, const void* from, uint64_t bytes) {
  give({Order::Kind::Receive, address, bytes});
  send(from, bytes);
}

void Child::print(std::string_view text, bool isError) {
  if (text.empty()) return;
  give({Order::Kind::Print, isError ? 2U : 1U, text.size()});
  send(text.data(), text.size());
}

bool Child::map(uint64_t address, uint64_t bytes) {
  give({Order::Kind::Map, address, bytes});
  uint8_t mapped = 0;
  receive(&mapped, 1);
  return mapped != 0;
}

void Child::unmap(uint64_t address, uint64_t bytes) { give({Order::Kind::Unmap, address, bytes}); }

void Child::kill() const {
  ::kill(process_, SIGKILL);
  // A process that the program forked may still hold the other end.
  shutdown(calls_.number(), SHUT_RDWR);
}

bool Child::takeOutput(Descriptor& stream, bool isError) {
  std::array<char, 1 << 16> bytes;
  const ssize_t count = ::read(stream.number(), bytes.data(), bytes.size());
  if (count == 0) stream = Descriptor();
  if (count <= 0) return false;
  const std::string_view text(bytes.data(), count);
  keep(isError ? run_.standardError : run_.standardOutput, text);
  keep(run_.transcript, text);
  console_.onOutput(text, isError);
  return true;
}

void Child::pump(const std::stop_token& stop) {
  // The program may close its input before it has read it all.
  sigset_t brokenPipe;
  sigemptyset(&brokenPipe);
  sigaddset(&brokenPipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &brokenPipe, nullptr);

  std::string unsent;
  auto reported = std::chrono::steady_clock::now();
  for (bool last = false, more = true; !last || more;) {
    last = stop.stop_requested();
    std::array<pollfd, 3> waits{
        {{output_.number(), POLLIN}, {errors_.number(), POLLIN}, {unsent.empty() ? -1 : input_.number(), POLLOUT}}};
    poll(waits.data(), waits.size(), last ? 0 : output_.number() < 0 ? 1 : 20);
    more = takeOutput(output_, false);
    more = (takeOutput(errors_, true) || more) && !console_.cancelled;
    if (input_.number() >= 0) {
      const ProgramInput input = console_.takeInput();
      unsent += input.text;
      const ssize_t count = unsent.empty() ? 0 : ::write(input_.number(), unsent.data(), unsent.size());
      unsent.erase(0, std::max<ssize_t>(count, 0));
      if ((input.ended && unsent.empty()) || (count < 0 && errno == EPIPE)) input_ = Descriptor();
    }
    if (console_.cancelled) kill();
    if (const auto now = std::chrono::steady_clock::now(); now - reported > kBetweenReports) {
      reported = now;
      console_.onProgress(progress_());
    }
  }
}

Child::Ending Child::wait() {
  // The process stays until the pump has ended, so that the pump never kills a stranger with its number.
  siginfo_t end{};
  while (waitid(P_PID, process_, &end, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
  }
  pump_.request_stop();
  pump_.join();
  waitpid(process_, nullptr, 0);
  Ending ending{std::move(run_)};
  const bool exited = end.si_code == CLD_EXITED;
  ending.run.end = exited ? ProgramRun::End::Exited : ProgramRun::End::Crashed;
  ending.run.exitCode = end.si_status + (exited ? 0 : 128);
  if (stand_in::Crash crash; ::read(crashes_.number(), &crash, sizeof(crash)) == sizeof(crash)) ending.crash = crash;
  return ending;
}

}  // namespace warpwalk::runtime
