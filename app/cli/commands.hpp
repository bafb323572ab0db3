#pragma once

#include <string>

#include "engine/engine.hpp"
#include "protocol/sweep.hpp"
#include "replay/replay.hpp"

// What each command prints. docs/command-line.md describes the JSON.
namespace warpwalk::cli {

inline constexpr int kFoundMistake = 1;
inline constexpr int kCouldNotRun = 2;

/// Returns whether every lesson could be read. Those that could not are named on standard error.
bool printLessons(bool exercises, bool json);
void printCheck(const Recording& recording, bool json);
/// The request names the exercise, and the answer as its `sourceFile`. Returns the exit status.
int printMarks(const protocol::Request& request, bool json, bool strict);
/// `thread` is BLOCK:THREAD, as in "1:3" or "1,0:3,2".
void printThread(const replay::Replay& replay, const std::string& thread, bool json);
/// `element` is NAME[INDEX].
void printElement(const replay::Replay& replay, const std::string& element, bool json);
enum class TableFormat : uint8_t { Text, Json, Csv };
/// Runs it, and returns the exit status.
int printSweep(protocol::Sweep sweep, TableFormat format);
/// Returns whether kernels can be compiled and run.
bool printDoctor(engine::Engine& engine);

}  // namespace warpwalk::cli
