#pragma once

#include <string>

#include <nlohmann/json.hpp>

// For this folder's sources only, as it brings in nlohmann/json.
namespace troupe::kube {

using Json = nlohmann::json;

// Bytes that are not UTF-8 become U+FFFD.
inline std::string json_text(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace troupe::kube
