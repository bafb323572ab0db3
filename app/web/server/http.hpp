#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/error.hpp"
#include "web/bundle.hpp"

// What the two servers need of cpp-httplib, which is too slow to compile for more than one file to include it.
namespace warpwalk::web {

enum class HttpStatus : uint16_t {
  Ok = 200,
  BadRequest = 400,
  Forbidden = 403,
  NotFound = 404,
  Conflict = 409,
  TooLarge = 413,
  Unprocessable = 422,
  TooManyRequests = 429,
  Unavailable = 503,
};

/// The Error with which a request is refused. Its message becomes the response.
class Refusal : public Error {
 public:
  Refusal(HttpStatus code, const std::string& message) : Error(message), status(code) {}

  HttpStatus status;
};

struct HttpRequest {
  std::string address;  ///< The client's IP address.
  std::string_view body;
  // Each of these returns "" for a name that the request lacks.
  std::function<std::string(const std::string&)> header;
  std::function<std::string(const std::string&)> parameter;
  /// Whether the client has stopped waiting, or the server is ending.
  std::function<bool()> isAbandoned;
};

/// Where a server listens.
struct Endpoint {
  std::string host = "127.0.0.1";
  std::optional<uint16_t> port;  ///< Without one, it is the usual port, or any if that is taken. 0 means any.
};

class HttpServer {
 public:
  using Write = std::function<void(std::string_view)>;

  /// Takes the port, so that clients can connect from now on. Throws an Error if it cannot.
  HttpServer(const Endpoint& endpoint, size_t threads, size_t mostBodyBytes);
  ~HttpServer();

  [[nodiscard]] int port() const { return port_; }

  /// `check` sees each request before its body is read, and may throw a Refusal. If it returns a text, that is set as a
  /// cookie.
  void guard(std::function<std::string(const HttpRequest&)> check);
  /// Gives out these files, and index.html for "/".
  void serveFiles(Files files);
  /// Answers POST requests with the bytes that `answer` returns.
  void onPost(const std::string& path, std::function<std::string(const HttpRequest&)> answer);
  /// Answers POST requests piece by piece, with what `answer` writes.
  void onPostStreaming(const std::string& path, std::function<void(const HttpRequest&, const Write&)> answer);

  /// Serves until the process is told to end.
  void run();

 private:
  struct Library;

  std::unique_ptr<Library> library_;
  int port_ = 0;
};

/// Returns 32 random hexadecimal digits that nobody can guess.
std::string secretToken();

}  // namespace warpwalk::web
