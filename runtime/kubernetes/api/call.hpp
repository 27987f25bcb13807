#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/base/url_coding.hpp"

namespace troupe::kube {

enum class Method : std::uint8_t { Get, Post, Put, Patch, Delete };

inline constexpr std::string_view json_type = "application/json";
inline constexpr std::string_view merge_patch_type = "application/merge-patch+json";
inline constexpr std::string_view strategic_merge_patch_type = "application/strategic-merge-patch+json";
inline constexpr std::string_view protobuf_type = "application/vnd.kubernetes.protobuf";

// One request to the API server.
struct Call {
  Method method = Method::Get;
  std::string path;                     // From the first slash, with the query; see url_escaped().
  std::string content_type{json_type};  // Of the body; for a GET, of the answer.
  std::string body;
  std::chrono::milliseconds deadline = std::chrono::seconds(30);  // For the whole call, from ApiClient::send().
  // The time at which the call ends at the latest, however long the process stalls before ApiClient::send().
  std::chrono::steady_clock::time_point not_after = std::chrono::steady_clock::time_point::max();
};

struct Answer {
  int status = 0;  // 0 when neither a whole answer nor a refusal came; the server may still have acted.
  std::string body;
  std::string failure;  // Why the status is 0; with a 401, why there are no newer credentials.
  std::optional<std::chrono::seconds> retry_after;

  bool ok() const { return status >= 200 && status < 300; }
  // Whether the same call may well succeed later.
  bool transient() const { return status == 0 || status == 401 || status == 429 || status >= 500; }
};

// One bounded line for a log or an event: "HTTP 409: " and the message of the server's Status, or the failure.
std::string describe(const Answer& answer);
// The reason in the server's Status, such as AlreadyExists. Empty if there is none.
std::string reason_of(const Answer& answer);

}  // namespace troupe::kube
