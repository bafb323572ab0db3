#include <toml++/toml.h>

#include <sstream>

#include "lesson/launch_file.hpp"

namespace warpwalk::lesson {
namespace {

/// Calls `put` with a TOML integer where the text is one, and otherwise with the text, which loses no digit.
template <class Put>
void putFormula(const std::string& formula, Put put) {
  const auto number = Value::parse(Scalar::I64, formula);
  number && number->text() == formula ? put(number->integer()) : put(formula);
}

void set(toml::table& table, std::string_view key, const std::string& formula) {
  if (!formula.empty()) putFormula(formula, [&](auto value) { table.insert(key, value); });
}

void set(toml::table& table, std::string_view key, const std::vector<std::string>& formulas) {
  if (formulas.size() == 1) return set(table, key, formulas[0]);
  toml::array list;
  for (const std::string& formula : formulas) putFormula(formula, [&](auto value) { list.push_back(value); });
  if (!list.empty()) table.insert(key, std::move(list));
}

void set(toml::table& table, std::string_view key, toml::table part, bool oneLine = false) {
  part.is_inline(oneLine);
  if (!part.empty()) table.insert(key, std::move(part));
}

toml::table argumentsOf(const LaunchSpec& launch) {
  toml::table arguments;
  for (const auto& [name, formula] : launch.arguments) set(arguments, name, formula);
  return arguments;
}

toml::table tableOf(const BufferSpec& buffer) {
  toml::table table;
  set(table, "shape", buffer.shape);
  set(table, "pad_to", buffer.padTo);
  std::vector<std::string> values;
  for (const ValueTable::Entry& entry : buffer.values.entries) values.push_back(entry.text);
  if (buffer.fill == Fill::Values) {
    set(table, "values", values);
  } else if (buffer.fill) {
    table.insert("fill", kFillNames.at(static_cast<size_t>(*buffer.fill)));
  }
  if (buffer.fill == Fill::Random && buffer.seed != 0) table.insert("seed", int64_t{buffer.seed});
  if (buffer.fill == Fill::Random && buffer.range) {
    table.insert("range", toml::array{buffer.range->min, buffer.range->max});
  }
  if (buffer.output && *buffer.output != (buffer.fill == Fill::Unset)) table.insert("output", *buffer.output);
  return table;
}

}  // namespace

std::string launchFileText(const LaunchPlan& file) {
  toml::table document{{"source", file.source.string()}};
  set(document, "defines", file.defines);
  set(document, "include", file.includeFolders);
  set(document, "arch", file.arch);
  if (file.schedule) set(document, "schedule", file.schedule->text());
  toml::table parameters;
  for (const auto& [name, parameter] : file.parameters) {
    toml::table ranged;
    set(parameter.range ? ranged : parameters, parameter.range ? "value" : name, parameter.value);
    if (parameter.range && parameter.range->isEmpty()) {
      ranged.insert("range", false);
    } else if (parameter.range) {
      ranged.insert("range", toml::array{parameter.range->min, parameter.range->max});
    }
    set(parameters, name, std::move(ranged), true);
  }
  set(document, "parameters", std::move(parameters));
  toml::table buffers;
  for (const auto& [name, buffer] : file.buffers) set(buffers, name, tableOf(buffer));
  set(document, "buffers", std::move(buffers));
  toml::array launches;
  for (const LaunchSpec& launch : file.launches) {
    toml::table table;
    set(table, "kernel", launch.kernel);
    set(table, "grid", launch.formulas.grid);
    set(table, "block", launch.formulas.block);
    set(table, "shared", launch.formulas.shared);
    set(table, "arguments", argumentsOf(launch), true);
    launches.push_back(std::move(table));
  }
  document.insert("launch", std::move(launches));
  toml::table serial;
  set(serial, "source", file.serialSource.string());
  set(serial, "function", file.serial.kernel);
  set(serial, "arguments", argumentsOf(file.serial), true);
  set(document, "serial", std::move(serial));
  toml::table total;
  set(total, "buffer", file.totalBuffer);
  if (file.totalCombine != LaunchPlan().totalCombine) set(total, "combine", file.totalCombine);
  set(document, "total", std::move(total));

  std::ostringstream text;
  text << toml::toml_formatter(document, toml::format_flags::allow_unicode_strings) << '\n';
  return std::move(text).str();
}

}  // namespace warpwalk::lesson
