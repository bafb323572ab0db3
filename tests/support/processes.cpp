#include "support/processes.hpp"

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <thread>

namespace warpwalk::test {
namespace {

/// What /proc says of a process. One that does not exist reads as a zombie.
struct ProcessState {
  char letter = 'Z';
  pid_t parent = 0;
};

ProcessState stateOf(pid_t process) {
  std::string line;
  std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), line);

  // The state and the parent follow the program's name, which is in brackets and may hold anything.
  ProcessState state;
  std::istringstream(line.substr(line.rfind(')') + 1)) >> state.letter >> state.parent;
  return state;
}

}  // namespace

std::vector<pid_t> descendantsOf(pid_t process) {
  std::multimap<pid_t, pid_t> children;
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const auto each = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
    if (isRunning(each)) children.emplace(stateOf(each).parent, each);
  }

  std::vector<pid_t> found{process};
  for (size_t i = 0; i < found.size(); ++i) {
    for (auto [child, end] = children.equal_range(found[i]); child != end; ++child) found.push_back(child->second);
  }
  return {found.begin() + 1, found.end()};
}

bool isRunning(pid_t process) { return stateOf(process).letter != 'Z'; }

bool eventually(const std::function<bool()>& holds) {
  for (int attempt = 0; attempt < 600; ++attempt) {
    if (holds()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return false;
}

}  // namespace warpwalk::test
