#include "runtime/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>

#include "base/error.hpp"

namespace warpwalk::runtime {
namespace {

using stand_in::Command;

/// The note that `appendCapped` adds gives this size too.
constexpr size_t kMostKeptOutput = size_t{16} << 20;
constexpr std::chrono::milliseconds kBetweenReports{200};
/// How long the pump waits for the pipes before it looks for input and cancellation again.
constexpr int kPollMilliseconds = 20;
/// Once the program has closed its standard output it is probably ending, and `wait` should not be held up.
constexpr int kClosingPollMilliseconds = 1;
/// A shell's exit code for a command that could not be run.
constexpr int kCannotExecute = 127;

/// A descriptor that the program inherits, and the number that it has there.
struct Inherited {
  Descriptor descriptor;
  int number;
};

enum class Flow : uint8_t { FromProgram, ToProgram };

/// Makes a socket pair, puts one end in `ours`, and returns the program's. Unlike a pipe, a socket can be written
/// without a SIGPIPE after its reader has gone.
Descriptor openSocket(Descriptor& ours) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail("cannot start the program: {}", std::strerror(errno));
  }
  ours = Descriptor(ends[0]);
  return Descriptor(ends[1]);
}

/// Makes a pipe, puts one end in `ours`, and returns the program's. Our end does not block. The standard streams must
/// be pipes, since a program may open them again by a name such as /dev/stdout, which fails for a socket.
Descriptor openPipe(Descriptor& ours, Flow flow) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot start the program: {}", std::strerror(errno));
  const auto [readEnd, writeEnd] = ends;
  ours = Descriptor(flow == Flow::FromProgram ? readEnd : writeEnd);
  fcntl(ours.number(), F_SETFL, O_NONBLOCK);
  return Descriptor(flow == Flow::FromProgram ? writeEnd : readEnd);
}

void appendCapped(std::string& kept, std::string_view more) {
  if (kept.size() > kMostKeptOutput) return;
  kept += more;
  if (kept.size() > kMostKeptOutput) kept += "\n(warpwalk keeps no more than 16 MiB of output)\n";
}

/// Reads a value that was written to a pipe in one piece. Returns nothing if the pipe is empty.
template <class T>
std::optional<T> takeFrom(const Descriptor& pipe) {
  T value{};
  if (::read(pipe.number(), &value, sizeof(value)) != sizeof(value)) return std::nullopt;
  return value;
}

/// `error` is the errno with which the program could not be executed.
std::string describeStartError(int error) {
  const char* cause = error == EACCES ? "the temporary folder does not let programs run, so set TMPDIR to one that does"
                                      : "the system refused it";
  return fmt::format("{}: {}", cause, std::strerror(error));
}

/// Keeps SIGPIPE from the calling thread, so that a write to a closed pipe only fails.
void blockBrokenPipeSignal() {
  sigset_t brokenPipe;
  sigemptyset(&brokenPipe);
  sigaddset(&brokenPipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &brokenPipe, nullptr);
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Child::Child(const std::filesystem::path& program, const std::vector<std::string>& arguments, const std::string& folder,
             Console& console, std::function<RunStatus()> progress)
    : console_(console), progress_(std::move(progress)) {
  if (!folder.empty() && !std::filesystem::is_directory(folder)) fail("the program's folder, {}, is gone", folder);

  // Everything is prepared before the fork, since the forked copy of a process with threads must not allocate.
  const std::array<Inherited, 5> inherited{
      {{openSocket(calls_), stand_in::kCallDescriptor},
       {openPipe(crashes_, Flow::FromProgram), stand_in::kCrashDescriptor},
       {console.sharesInput ? Descriptor() : openPipe(input_, Flow::ToProgram), STDIN_FILENO},
       {openPipe(output_, Flow::FromProgram), STDOUT_FILENO},
       {openPipe(errors_, Flow::FromProgram), STDERR_FILENO}}};
  const Descriptor startErrorPipe = openPipe(startErrors_, Flow::FromProgram);
  std::vector<const char*> argv;
  for (const std::string& argument : arguments) argv.push_back(argument.c_str());
  argv.push_back(nullptr);

  process_ = fork();
  if (process_ < 0) fail("cannot start the program: {}", std::strerror(errno));
  if (process_ == 0) {
    for (const auto& [descriptor, number] : inherited) {
      if (descriptor.number() >= 0) dup2(descriptor.number(), number);
    }
    std::signal(SIGPIPE, SIG_DFL);
    if (folder.empty() || chdir(folder.c_str()) == 0) execv(program.c_str(), const_cast<char* const*>(argv.data()));

    // The reason does not go to standard error, which the user would see as the program's own output.
    const int error = errno;
    [[maybe_unused]] const ssize_t written = ::write(startErrorPipe.number(), &error, sizeof(error));
    _exit(kCannotExecute);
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
  sendCommand({Command::Kind::Send, address, bytes});
  receive(into, bytes);
}

std::string Child::readText(uint64_t address) {
  sendCommand({Command::Kind::SendText, address});
  uint64_t length = 0;
  receive(&length, sizeof(length));
  std::string text(length, '\0');
  receive(text.data(), length);
  return text;
}

void Child::write(uint64_t address, const void* from, uint64_t bytes) {
  sendCommand({Command::Kind::Receive, address, bytes});
  send(from, bytes);
}

void Child::move(uint64_t to, uint64_t from, uint64_t bytes) { sendCommand({Command::Kind::Move, to, bytes, {from}}); }

void Child::print(std::string_view text, OutputStream stream) {
  if (text.empty()) return;
  const uint64_t descriptor = stream == OutputStream::Error ? STDERR_FILENO : STDOUT_FILENO;
  sendCommand({Command::Kind::Print, descriptor, text.size()});
  send(text.data(), text.size());
}

bool Child::map(uint64_t address, uint64_t bytes) {
  sendCommand({Command::Kind::Map, address, bytes});
  uint8_t mapped = 0;
  receive(&mapped, 1);
  return mapped != 0;
}

void Child::unmap(uint64_t address, uint64_t bytes) { sendCommand({Command::Kind::Unmap, address, bytes}); }

void Child::protect(uint64_t address, uint64_t bytes, int protection) {
  sendCommand({Command::Kind::Protect, address, bytes, {static_cast<uint64_t>(protection)}});
}

stand_in::HeapBlock Child::heapBlockAt(uint64_t address, BlockUse use) {
  sendCommand({Command::Kind::FindBlock, address, 0, {use == BlockUse::Copy ? 1U : 0U}});
  stand_in::HeapBlock block;
  receive(&block, sizeof(block));
  return block;
}

stand_in::BlockList Child::uncopiedBlocksOf(uint64_t bytes) {
  sendCommand({Command::Kind::ListBlocks, 0, bytes});
  stand_in::BlockList list;
  receive(&list, sizeof(list));
  return list;
}

Bytes Child::readPieces(uint64_t address, uint64_t pieceBytes, uint64_t count, uint64_t stride) {
  sendCommand({Command::Kind::SendPieces, address, pieceBytes, {count, stride}});
  Bytes pieces(pieceBytes * count);
  receive(pieces.data(), pieces.size());
  return pieces;
}

void Child::kill() const {
  ::kill(process_, SIGKILL);
  // A process that the program forked may still hold the other end, which would leave `receive` waiting.
  shutdown(calls_.number(), SHUT_RDWR);
}

bool Child::relayOutput(OutputStream stream) {
  const bool isError = stream == OutputStream::Error;
  Descriptor& pipe = isError ? errors_ : output_;
  std::array<char, 1 << 16> bytes;
  const ssize_t count = ::read(pipe.number(), bytes.data(), bytes.size());
  if (count == 0) pipe = Descriptor();
  if (count <= 0) return false;

  const std::string_view text(bytes.data(), count);
  appendCapped(isError ? run_.standardError : run_.standardOutput, text);
  appendCapped(run_.transcript, text);
  console_.onOutput(text, isError);
  return true;
}

void Child::relayInput(std::string& unsent) {
  if (input_.number() < 0) return;

  const ProgramInput input = console_.takeInput();
  unsent += input.text;
  const ssize_t count = unsent.empty() ? 0 : ::write(input_.number(), unsent.data(), unsent.size());
  const bool closedByProgram = count < 0 && errno == EPIPE;
  unsent.erase(0, std::max<ssize_t>(count, 0));
  if (closedByProgram || (input.ended && unsent.empty())) input_ = Descriptor();
}

void Child::pump(const std::stop_token& stop) {
  // The program may close its input before it has read it all.
  blockBrokenPipeSignal();

  std::string unsent;
  auto reported = std::chrono::steady_clock::now();
  while (true) {
    // Once the program has ended, the loop only drains the pipes, and does not wait.
    const bool draining = stop.stop_requested();
    if (!draining) {
      std::array<pollfd, 3> waits{
          {{output_.number(), POLLIN}, {errors_.number(), POLLIN}, {unsent.empty() ? -1 : input_.number(), POLLOUT}}};
      poll(waits.data(), waits.size(), output_.number() < 0 ? kClosingPollMilliseconds : kPollMilliseconds);
    }

    const bool hadOutput = relayOutput(OutputStream::Output);
    const bool hadErrors = relayOutput(OutputStream::Error);
    const bool mayHaveMore = (hadOutput || hadErrors) && !console_.cancelled;
    relayInput(unsent);

    if (console_.cancelled) kill();
    if (const auto now = std::chrono::steady_clock::now(); now - reported > kBetweenReports) {
      reported = now;
      console_.onProgress(progress_());
    }
    if (draining && !mayHaveMore) return;
  }
}

Child::Ending Child::wait() {
  // The process is reaped only after the pump has ended. Otherwise the pump could kill another that had reused its id.
  siginfo_t end{};
  while (waitid(P_PID, process_, &end, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
  }
  pump_.request_stop();
  pump_.join();
  waitpid(process_, nullptr, 0);

  Ending ending{std::move(run_)};
  const bool exited = end.si_code == CLD_EXITED;
  ending.run.end = exited ? ProgramRun::End::Exited : ProgramRun::End::Crashed;
  ending.run.exitCode = exited ? end.si_status : kSignalExitBase + end.si_status;
  ending.crash = takeFrom<stand_in::Crash>(crashes_);
  if (const std::optional<int> error = takeFrom<int>(startErrors_)) ending.startFailure = describeStartError(*error);
  return ending;
}

}  // namespace warpwalk::runtime
