#include <toml++/toml.h>

#include <sstream>

#include "lesson/launch_file.hpp"

namespace warpwalk::lesson {
namespace {

/// Calls `put` with a TOML integer where the text is one, and otherwise with the text, which loses no digit.
template <class Put>
void putFormula(const std::string& formula, Put put) {
  const auto number = Value::parse(Scalar::I64, formula);
  if (number && number->text() == formula) {
    put(number->integer());
  } else {
    put(formula);
  }
}

// Each of these setters leaves its key out if the value is empty.

void set(toml::table& table, std::string_view key, const std::string& formula) {
  if (!formula.empty()) putFormula(formula, [&](auto value) { table.insert(key, value); });
}

/// A list of one formula is written as that formula.
void set(toml::table& table, std::string_view key, const std::vector<std::string>& formulas) {
  if (formulas.size() == 1) return set(table, key, formulas[0]);
  toml::array list;
  for (const std::string& formula : formulas) putFormula(formula, [&](auto value) { list.push_back(value); });
  if (!list.empty()) table.insert(key, std::move(list));
}

void set(toml::table& table, std::string_view key, toml::table part) {
  if (!part.empty()) table.insert(key, std::move(part));
}

/// Returns an empty table that will be written on one line.
toml::table inlineTable() {
  toml::table table;
  table.is_inline(true);
  return table;
}

toml::table argumentsTable(const LaunchSpec& launch) {
  toml::table arguments = inlineTable();
  for (const auto& [name, formula] : launch.arguments) set(arguments, name, formula);
  return arguments;
}

/// A parameter without a range is written as a bare value.
toml::table parametersTable(const LaunchPlan& plan) {
  toml::table parameters;
  for (const auto& [name, parameter] : plan.parameters) {
    if (!parameter.range) {
      set(parameters, name, parameter.value);
      continue;
    }
    toml::table withRange = inlineTable();
    set(withRange, "value", parameter.value);
    if (parameter.range->isEmpty()) {
      withRange.insert("range", false);
    } else {
      withRange.insert("range", toml::array{parameter.range->min, parameter.range->max});
    }
    set(parameters, name, std::move(withRange));
  }
  return parameters;
}

toml::table bufferTable(const BufferSpec& buffer) {
  toml::table table;
  set(table, "shape", buffer.shape);
  set(table, "pad_to", buffer.padTo);
  set(table, "limit", buffer.limit);
  if (buffer.start != 0) table.insert("start", int64_t{buffer.start});

  if (buffer.fill == Fill::Values && !buffer.values.setting.empty()) {
    table.insert("values", buffer.values.setting);
  } else if (buffer.fill == Fill::Values) {
    std::vector<std::string> values;
    for (const ValueTable::Entry& entry : buffer.values.entries) values.push_back(entry.text);
    set(table, "values", values);
  } else if (buffer.fill) {
    table.insert("fill", kFillNames.at(static_cast<size_t>(*buffer.fill)));
  }
  if (buffer.fill != Fill::Values) {
    if (buffer.seed != 0) table.insert("seed", int64_t{buffer.seed});
    if (buffer.range) table.insert("range", toml::array{buffer.range->min, buffer.range->max});
  }

  // By default a buffer is an output exactly if it begins unset.
  const bool outputByDefault = buffer.fill == Fill::Unset;
  if (buffer.output && *buffer.output != outputByDefault) table.insert("output", *buffer.output);
  return table;
}

toml::table launchTable(const LaunchSpec& launch) {
  toml::table table;
  set(table, "kernel", launch.kernel);
  set(table, "grid", launch.formulas.grid);
  set(table, "block", launch.formulas.block);
  set(table, "shared", launch.formulas.shared);
  set(table, "arguments", argumentsTable(launch));
  return table;
}

toml::table serialTable(const LaunchPlan& plan) {
  toml::table serial;
  set(serial, "source", plan.serialSource.string());
  set(serial, "function", plan.serial.kernel);
  set(serial, "arguments", argumentsTable(plan.serial));
  return serial;
}

toml::table totalTable(const LaunchPlan& plan) {
  toml::table total;
  set(total, "buffer", plan.totalBuffer);
  if (plan.totalCombine != LaunchPlan().totalCombine) set(total, "combine", plan.totalCombine);
  return total;
}

}  // namespace

std::string launchFileText(const LaunchPlan& file) {
  toml::table document{{"source", file.source.string()}};
  set(document, "defines", file.defines);
  set(document, "include", file.includeFolders);
  set(document, "arch", file.arch);
  if (file.schedule) set(document, "schedule", file.schedule->text());
  set(document, "parameters", parametersTable(file));
  set(document, "serial", serialTable(file));
  set(document, "total", totalTable(file));

  toml::table constants;
  for (const auto& [name, value] : file.constants) set(constants, name, value);
  set(document, "constants", std::move(constants));

  toml::table buffers;
  for (const auto& [name, buffer] : file.buffers) set(buffers, name, bufferTable(buffer));
  set(document, "buffers", std::move(buffers));

  toml::array launches;
  for (const LaunchSpec& launch : file.launches) launches.push_back(launchTable(launch));
  document.insert("launch", std::move(launches));

  std::ostringstream text;
  text << toml::toml_formatter(document, toml::format_flags::allow_unicode_strings) << '\n';
  return std::move(text).str();
}

}  // namespace warpwalk::lesson
