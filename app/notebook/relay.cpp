#include "notebook/relay.hpp"

#include <condition_variable>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <set>
#include <thread>

#include "base/codecs.hpp"
#include "base/error.hpp"
#include "base/files.hpp"
#include "notebook/cell_view.hpp"
#include "notebook/stored_run.hpp"
#include "web/page_files.hpp"
#include "web/server/job_relay.hpp"

namespace warpwalk::notebook {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using nlohmann::json;
using protocol::Message;

/// Notebook servers close a connection over a message of 10 MiB.
constexpr size_t kMostAnswerBytes = 2 * kMiB;
/// The notebook's kernel can do nothing else while a question waits for news.
constexpr std::chrono::milliseconds kLongestWait{60};
/// A page that has not asked for so long has been closed.
constexpr std::chrono::minutes kLongestSilence{10};

/// A job of one page, and the bytes of its replies that the page has yet to fetch.
struct PageJob {
  Console console;
  std::string unsent;
  size_t sentBytes = 0;  ///< So many bytes at the start of `unsent` have been fetched after all.
  bool hasEnded = false;
  Clock::time_point askedAt = Clock::now();
  std::jthread thread;

  [[nodiscard]] bool isForgotten() const { return Clock::now() - askedAt > kLongestSilence; }
};

Message messageOfOrder(const json& order) {
  return {order.at("kind"), bytesOfBase64(order.at("bytes").get_ref<const std::string&>())};
}

/// Writes a piece of a file that the user has dropped on the viewer.
void writeDropped(const fs::path& folder, const json& order) {
  const fs::path path = folder / kDropFolder / order.at("name").get<fs::path>().filename();
  create_directories(path.parent_path());
  std::ofstream file(path, order.at("appends") ? std::ios::app : std::ios::trunc);
  file << bytesOfBase64(order.at("bytes").get_ref<const std::string&>());
  if (!file.flush()) fail("cannot write {}", path.string());
}

class Relay {
 public:
  json answer(const json& question) {
    if (question.contains("viewerFrom")) return pieceOfViewer(question.at("viewerFrom"));

    const std::string page = question.at("page");
    for (const json& order : question.at("orders")) obey(page, question.at("folder").get<fs::path>(), order);
    json news = newsFor(page, question.at("awaits"));
    dropJobsOfClosedPages();
    return {{"news", std::move(news)}};
  }

 private:
  /// A page's id, and the page's number for the job.
  using Key = std::pair<std::string, uint32_t>;

  json pieceOfViewer(size_t from) {
    if (viewer_.empty()) viewer_ = web::notebooksPage();
    return {{"text", viewer_.substr(from, kMostAnswerBytes)},
            {"next", from + kMostAnswerBytes < viewer_.size() ? json(from + kMostAnswerBytes) : json()}};
  }

  void obey(const std::string& page, const fs::path& folder, const json& order) {
    const std::string action = order.at("do");
    if (action == "write") return writeDropped(folder, order);
    if (action == "leave") {
      std::erase_if(jobs_, [&](const auto& entry) { return entry.first.first == page; });
      return;
    }

    const Key key{page, order.at("job")};
    if (action == "start") {
      start(key, StoredRun(folder), messageOfOrder(order));
    } else if (action == "bundle") {
      answerAtOnce(key, {{protocol::MessageKind::Answer, readFile(folder / kBundleFile)}});
    } else if (action == "stop") {
      jobs_.erase(key);
    } else if (jobs_.contains(key)) {
      protocol::passToConsole(messageOfOrder(order), jobs_.at(key).console);
    }
  }

  void answerAtOnce(const Key& key, const std::vector<Message>& replies) {
    PageJob& job = jobs_[key];
    for (const Message& reply : replies) job.unsent += reply.framed();
    job.hasEnded = true;
  }

  void start(const Key& key, const StoredRun& stored, Message message) {
    // If a page asks for the cell's run once more, its user wants it to run again.
    if (stored.answers(message) && pagesThatHadTheirRun_.insert(key.first).second) {
      return answerAtOnce(key, stored.replies());
    }

    PageJob& job = jobs_[key];
    job.thread = std::jthread([this, &job, sent = std::move(message)](const std::stop_token& stop) {
      const auto send = [&](const Message& reply) {
        // A program that prints without end has to wait for the page.
        std::unique_lock lock(mutex_);
        changed_.wait(lock, stop, [&] { return job.unsent.size() < kMostAnswerBytes; });
        job.unsent += reply.framed();
        job.hasEnded = reply.endsJob();
        changed_.notify_all();
      };
      const auto giveUp = [&] {
        const std::scoped_lock lock(mutex_);
        return stop.stop_requested() || job.isForgotten();
      };
      workers_.relay(sent, job.console, giveUp, send);
      const std::scoped_lock lock(mutex_);
      job.hasEnded = true;
    });
  }

  /// Returns what has come for these jobs, after a short wait if nothing has.
  json newsFor(const std::string& page, const std::vector<uint32_t>& awaited) {
    std::unique_lock lock(mutex_);
    const auto hasNews = [&](uint32_t number) {
      return !jobs_.contains({page, number}) || !jobs_.at({page, number}).unsent.empty();
    };
    changed_.wait_for(lock, kLongestWait, [&] { return awaited.empty() || std::ranges::any_of(awaited, hasNews); });

    json news = json::array();
    std::vector<decltype(jobs_)::node_type> finished;
    size_t room = kMostAnswerBytes;
    for (const uint32_t number : awaited) {
      const auto entry = jobs_.find({page, number});
      const std::string piece = entry != jobs_.end() ? takePiece(entry->second, room) : "";
      const bool isLast = entry == jobs_.end() || (entry->second.hasEnded && entry->second.unsent.empty());
      if (!piece.empty() || isLast) news.push_back({{"job", number}, {"bytes", base64Of(piece)}, {"isLast", isLast}});
      if (isLast && entry != jobs_.end()) finished.push_back(jobs_.extract(entry));
      room -= piece.size();
    }

    // The finished jobs' threads are joined after this, and may need the lock.
    lock.unlock();
    changed_.notify_all();
    return news;
  }

  static std::string takePiece(PageJob& job, size_t mostBytes) {
    std::string piece = job.unsent.substr(job.sentBytes, mostBytes);
    job.askedAt = Clock::now();
    job.sentBytes += piece.size();
    if (job.sentBytes == job.unsent.size()) {
      job.unsent.clear();
      job.sentBytes = 0;
    }
    return piece;
  }

  void dropJobsOfClosedPages() {
    std::erase_if(jobs_, [](const auto& entry) { return entry.second.isForgotten(); });
  }

  std::string viewer_;
  web::JobRelay workers_;
  std::set<std::string> pagesThatHadTheirRun_;
  std::mutex mutex_;  ///< Guards each job's replies.
  std::condition_variable_any changed_;
  std::map<Key, PageJob> jobs_;  ///< Erasing one stops it.
};

}  // namespace

void relayForViewers() {
  Relay relay;
  for (std::string line; std::getline(std::cin, line);) {
    json answer;
    try {
      answer = relay.answer(json::parse(line));
    } catch (const std::exception& error) {
      answer = {{"error", messageOf(error)}};
    }
    fmt::print("{}\n", answer.dump(-1, ' ', false, json::error_handler_t::replace));
    std::fflush(stdout);
  }
}

}  // namespace warpwalk::notebook
