#include "base/text.hpp"
#include "web/page_files.hpp"
#include "web/server/commands.hpp"
#include "web/server/compile_service.hpp"
#include "web/server/course.hpp"

namespace warpwalk::web {

void serveClass(const Endpoint& endpoint, const std::vector<std::string>& playlists, engine::Engine& engine) {
  // Each job that waits for a compiler holds a thread.
  constexpr size_t kThreads = 256;

  Course course = courseOf(Hosting::Class, playlists, engine);
  Files files = pageFilesOf(course.bundle);
  files.merge(course.onDemand);
  CompileService compiler(course.bundle.files);

  HttpServer server(endpoint, kThreads, kMostJobBytes);
  server.serveFiles(std::move(files));
  server.onPost("/compile", [&](const HttpRequest& request) { return compiler.answer(request); });

  for (const std::string& remark : course.remarks) fmt::print(stderr, "{}\n", printable(remark));
  const bool isIpv6 = endpoint.host.find(':') != std::string::npos;
  fmt::print("http://{}:{}/\n", isIpv6 ? "[" + endpoint.host + "]" : endpoint.host, server.port());
  std::fflush(stdout);
  fmt::print(stderr, "{} Ctrl+C ends the server.\n",
             endpoint.host == Endpoint{}.host
                 ? "Only this computer can open that address. With --host 0.0.0.0, the class can."
                 : "Whoever can reach this computer on that port can open the course.");
  server.run();
}

}  // namespace warpwalk::web
