#include <regex>

#include "base/files.hpp"
#include "base/text.hpp"
#include "web/page_files.hpp"
#include "web/server/commands.hpp"
#include "web/server/course.hpp"
#include "web/server/file_routes.hpp"
#include "web/server/job_relay.hpp"

namespace warpwalk::web {
namespace {

using protocol::Message;
using protocol::MessageKind;

/// Lets in only the requests of the user's own page.
class TokenGuard {
 public:
  explicit TokenGuard(int port) : cookie_(fmt::format("warpwalk-{}=", port)) {}

  const std::string token = secretToken();

  /// Throws a Refusal for any other request. Returns the cookie to set, if the token came in the address.
  std::string operator()(const HttpRequest& request) const {
    // Another site could give its own name this machine's address. The port may be any, as through `ssh -L`.
    static const std::regex kLoopback(R"((localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?)");
    const std::string host = request.header("Host");
    if (!std::regex_match(host, kLoopback)) refuse("warpwalk answers only as localhost.");

    // A page on another port of this machine would be sent the cookie too.
    const std::string origin = request.header("Origin");
    if (!origin.empty() && origin != "http://" + host) refuse("warpwalk answers only its own page.");

    if (isToken(request.parameter("token"))) {
      return fmt::format("{}{}; HttpOnly; SameSite=Strict; Path=/", cookie_, token);
    }
    for (const std::string& each : split(request.header("Cookie"), ';')) {
      if (trim(each).starts_with(cookie_) && isToken(trim(each).substr(cookie_.size()))) return "";
    }
    refuse("Open the address that `warpwalk serve` printed, with its token.");
  }

 private:
  [[noreturn]] static void refuse(const std::string& why) { throw Refusal(HttpStatus::Forbidden, why); }

  /// Takes the same time wherever the first difference is.
  [[nodiscard]] bool isToken(std::string_view given) const {
    if (given.size() != token.size()) return false;
    int differences = 0;
    for (size_t i = 0; i < token.size(); ++i) differences |= given[i] ^ token[i];
    return differences == 0;
  }

  std::string cookie_;
};

/// Answers the page's requests about jobs. Any thread may use it.
class JobRoutes {
 public:
  void run(const HttpRequest& request, const HttpServer::Write& write) {
    const protocol::SendReply send = [&](const Message& reply) { write(reply.framed()); };
    const std::string id = request.parameter("id");
    const Message job = messageIn(request);
    Console console;
    {
      const std::scoped_lock lock(mutex_);
      consoles_[id] = &console;
    }

    // A page sends a program's input only once it has had something of the response.
    send({MessageKind::Output});
    relay_.relay(job, console, request.isAbandoned, send);

    const std::scoped_lock lock(mutex_);
    consoles_.erase(id);
  }

  /// Gives a running program its input, or cancels it.
  void tell(const HttpRequest& request) {
    const std::scoped_lock lock(mutex_);
    const auto console = consoles_.find(request.parameter("id"));
    if (console != consoles_.end()) protocol::passToConsole(messageIn(request), *console->second);
  }

 private:
  static Message messageIn(const HttpRequest& request) {
    return {static_cast<MessageKind>(std::strtoul(request.parameter("kind").c_str(), nullptr, 10)),
            std::string(request.body)};
  }

  JobRelay relay_;
  std::mutex mutex_;
  std::map<std::string, Console*> consoles_;  ///< Those of the running jobs, by the ids that the page gave them.
};

Bundle personalBundle(const protocol::WindowJob& job, const ScratchFolder& drops) {
  Bundle bundle = bundleOfOwnLessons(Hosting::Personal);
  bundle.folder = std::filesystem::current_path();
  bundle.dropFolder = drops.path();
  bundle.start = job;
  // With these the page finds the same lessons, settings and progress as the window.
  for (const char* name : {"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", lesson::kFoldersVariable}) {
    if (const char* value = std::getenv(name)) bundle.environment[name] = value;
  }
  return bundle;
}

}  // namespace

void servePersonally(std::optional<uint16_t> port, const protocol::WindowJob& job) {
  constexpr size_t kThreads = 32;
  const ScratchFolder drops;
  Files files = pageFilesOf(personalBundle(job, drops));

  JobRoutes jobs;
  HttpServer server({.port = port}, kThreads, kGiB);
  const TokenGuard guard(server.port());
  server.guard(guard);
  server.serveFiles(std::move(files));
  addFileRoutes(server);
  server.onPostStreaming("/job", std::bind_front(&JobRoutes::run, &jobs));
  server.onPost("/tell", [&](const HttpRequest& request) {
    jobs.tell(request);
    return std::string();
  });

  fmt::print("http://localhost:{}/?token={}\n", server.port(), guard.token);
  std::fflush(stdout);
  fmt::print(stderr,
             "Open that address, and keep it to yourself: it can run code as you. From another computer, first run\n"
             "  ssh -L {0}:localhost:{0} THIS-COMPUTER\nCtrl+C ends the server.\n",
             server.port());
  server.run();
}

}  // namespace warpwalk::web
