#include "cli/json.hpp"

#include <fmt/format.h>

#include <cmath>

namespace warpwalk::cli {

Json toJson(const std::optional<Value>& value) {
  if (!value) return nullptr;
  if (!isFloat(value->type)) {
    return isSigned(value->type) ? Json(value->integer()) : Json(static_cast<uint64_t>(value->integer()));
  }
  if (!std::isfinite(value->number())) return value->text();
  // By way of its shortest text, a float reads 0.1 instead of 0.10000000149011612.
  return Value::parse(Scalar::F64, value->text())->number();
}

std::string jsonText(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

void printJson(const Json& json) { fmt::print("{}\n", jsonText(json)); }

}  // namespace warpwalk::cli
