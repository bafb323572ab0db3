#pragma once

#include <string>

#include "cli/report.hpp"
#include "engine/every_kernel.hpp"
#include "protocol/sweep.hpp"
#include "replay/replay.hpp"

// What each command prints.
namespace warpwalk::cli {

enum class Listing : uint8_t { Lessons, Exercises };

/// Lists the lessons or the exercises. Returns whether all could be read. Those that could not are named on standard
/// error.
bool printLessons(Listing listing, Format format);

/// Prints a run's launches, results and findings, and the verdict.
void printCheck(const Recording& recording, Format format);
/// Prints the same for each kernel of a file, and then one verdict for them all.
void printCheck(const engine::FileCheck& check, Format format);

/// Marks an answer, and prints how it did in each case. The request's target is the exercise, and its `sourceFile` is
/// the answer. With `strict`, a warning fails it. Returns the exit status.
int printMarks(const protocol::Request& request, Format format, bool strict);

/// Prints all that one thread did. `threadText` is BLOCK:THREAD, as in "1:3" or "1,0:3,2".
void printThread(const replay::Replay& replay, const std::string& threadText, Format format);

/// Prints how one element got its value. `element` is NAME[INDEX].
void printElement(const replay::Replay& replay, const std::string& element, Format format);
/// Returns the blocks that must be kept to explain an element, as Focus::block takes them. Empty if they all are.
std::string unkeptBlocksBehind(const replay::Replay& replay, const std::string& element);

/// Runs a sweep, and prints its table. Returns the exit status.
int printSweep(protocol::Sweep sweep, Format format);

/// Prints what this system has and lacks. Returns whether kernels can be compiled and run.
bool printDoctor(engine::Engine& engine);

}  // namespace warpwalk::cli
