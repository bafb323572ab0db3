#include "web/server/http.hpp"

#include <httplib.h>
#include <sys/random.h>

#include <csignal>

#include "base/text.hpp"

namespace warpwalk::web {
namespace {

constexpr uint16_t kUsualPort = 8470;
constexpr const char* kBytesType = "application/octet-stream";

// For the signal handler.
httplib::Server* runningServer = nullptr;
std::atomic<bool> isEnding = false;

HttpRequest viewOf(const httplib::Request& request) {
  return {request.remote_addr, request.body,
          [&request](const std::string& name) { return request.get_header_value(name); },
          [&request](const std::string& name) { return request.get_param_value(name); },
          [&request] { return isEnding || request.is_connection_closed(); }};
}

void refuse(httplib::Response& response, HttpStatus status, const std::string& why) {
  response.status = static_cast<int>(status);
  response.set_content(why, "text/plain; charset=utf-8");
}

void respondToException(httplib::Response& response, const std::exception_ptr& thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Refusal& refusal) {
    refuse(response, refusal.status, refusal.what());
  } catch (const std::exception& error) {
    refuse(response, HttpStatus::BadRequest, messageOf(error));
  }
}

const char* contentTypeOf(std::string_view name) {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  return name.ends_with(".txt") ? "text/plain; charset=utf-8" : kBytesType;
}

/// Lets a server restart at once. The library's own choice would also let two servers share a port unawares.
void reuseAddress(int socket) {
  const int yes = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
}

}  // namespace

struct HttpServer::Library {
  httplib::Server server;
};

HttpServer::HttpServer(const Endpoint& endpoint, size_t threads, size_t mostBodyBytes)
    : library_(std::make_unique<Library>()) {
  httplib::Server& server = library_->server;
  server.new_task_queue = [threads] { return new httplib::ThreadPool(threads, threads, 8 * threads); };
  // An idle connection would hold a thread.
  server.set_keep_alive_max_count(1);
  server.set_tcp_nodelay(true);
  server.set_socket_options(reuseAddress);
  server.set_payload_max_length(mostBodyBytes);
  server.set_default_headers({{"X-Content-Type-Options", "nosniff"},
                              {"Referrer-Policy", "same-origin"},
                              {"Cross-Origin-Resource-Policy", "same-origin"}});

  server.set_exception_handler([](const httplib::Request&, httplib::Response& response,
                                  const std::exception_ptr& thrown) { respondToException(response, thrown); });
  server.set_error_handler([mostBodyBytes](const httplib::Request&, httplib::Response& response) {
    if (response.status != static_cast<int>(HttpStatus::TooLarge)) return;
    refuse(response, HttpStatus::TooLarge,
           fmt::format("That is larger than {}, the most that this server takes.",
                       sizeText(static_cast<double>(mostBodyBytes))));
  });

  const int wanted = endpoint.port.value_or(kUsualPort);
  port_ = wanted != 0 && server.bind_to_port(endpoint.host, wanted) ? wanted : -1;
  if (port_ < 0 && endpoint.port.value_or(0) == 0) {
    // After a failure, the library binds nothing until it has been stopped.
    server.stop();
    port_ = server.bind_to_any_port(endpoint.host);
  }
  if (port_ < 0) {
    fail("cannot listen on port {} of {}: it is taken, or the address is not this computer's", wanted, endpoint.host);
  }
}

HttpServer::~HttpServer() = default;

void HttpServer::guard(std::function<std::string(const HttpRequest&)> check) {
  using Outcome = httplib::Server::HandlerResponse;
  library_->server.set_pre_routing_handler(
      [check = std::move(check)](const httplib::Request& request, httplib::Response& response) {
        try {
          if (const std::string cookie = check(viewOf(request)); !cookie.empty()) {
            response.set_header("Set-Cookie", cookie);
          }
          response.set_header("X-Frame-Options", "DENY");
          return Outcome::Unhandled;
        } catch (const Refusal& refusal) {
          refuse(response, refusal.status, refusal.what());
          return Outcome::Handled;
        }
      });
}

void HttpServer::serveFiles(Files files) {
  library_->server.Get(".*", [files = std::move(files)](const httplib::Request& request, httplib::Response& response) {
    const auto file = files.find(request.path == "/" ? "index.html" : request.path.substr(1));
    if (file == files.end()) throw Refusal(HttpStatus::NotFound, "There is no such file here.");
    response.set_content(file->second, contentTypeOf(file->first));
    response.set_header("Cache-Control", request.has_param("v") ? "private, max-age=604800" : "no-store");
  });
}

void HttpServer::onPost(const std::string& path, std::function<std::string(const HttpRequest&)> answer) {
  library_->server.Post(path,
                        [answer = std::move(answer)](const httplib::Request& request, httplib::Response& response) {
                          response.set_content(answer(viewOf(request)), kBytesType);
                        });
}

void HttpServer::onPostStreaming(const std::string& path,
                                 std::function<void(const HttpRequest&, const Write&)> answer) {
  library_->server.Post(
      path, [answer = std::move(answer)](const httplib::Request& request, httplib::Response& response) {
        // The library keeps the request until it has called this.
        response.set_chunked_content_provider(kBytesType, [&answer, &request](size_t, httplib::DataSink& sink) {
          answer(viewOf(request), [&](std::string_view bytes) { sink.write(bytes.data(), bytes.size()); });
          sink.done();
          return true;
        });
      });
}

void HttpServer::run() {
  runningServer = &library_->server;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    std::signal(signal, [](int received) {
      std::signal(received, SIG_DFL);
      isEnding = true;
      runningServer->stop();  // NOLINT(bugprone-signal-handler): it only shuts down a socket
    });
  }
  library_->server.listen_after_bind();
}

std::string secretToken() {
  std::array<uint64_t, 2> words{};
  if (getentropy(words.data(), sizeof(words)) != 0) fail("the system gives no random numbers");
  return fmt::format("{:016x}{:016x}", words[0], words[1]);
}

}  // namespace warpwalk::web
