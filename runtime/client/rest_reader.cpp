#include "runtime/client/rest_reader.hpp"

#include <absl/strings/str_join.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "messages/names.hpp"
#include "runtime/base/url_coding.hpp"

namespace troupe::client {
namespace {

constexpr int deepest_reply = 32;

std::string target_of(std::string path, const Query& query) {
  char separator = '?';
  for (const auto& [name, value] : query) {
    if (!value.empty()) path += fmt::format("{}{}={}", std::exchange(separator, '&'), name, url_escaped(value));
  }
  return path;
}

bool is_deeper_than(const Json& value, int levels) {
  if (!value.is_structured()) return false;
  const auto is_too_deep = [levels](const Json& part) { return is_deeper_than(part, levels - 1); };
  return levels == 0 || std::any_of(value.begin(), value.end(), is_too_deep);
}

// The message of an error response. Empty unless the body has the form of Troupe's errors.
std::string refusal_in(const Reply& reply) {
  const Json body = Json::parse(reply.body, nullptr, false);
  return body.is_object() ? body.value("message", "") : "";
}

}  // namespace

RestReader::RestReader(Fetch fetch, const Options& options)
    : fetch_(std::move(fetch)),
      server_(options.server.empty() ? "The scheduler" : options.server),
      partition_(options.partition.empty() ? "default" : options.partition) {}

Failure RestReader::not_troupe() const {
  return Failure{
      fmt::format("{} answers, but not as Troupe {} does. Give the scheduler's --http address with --server.", server_,
                  TROUPE_VERSION)};
}

std::optional<Json> RestReader::find(const std::string& path, const Query& query) const {
  return content_of(fetch_(target_of(path, query), {}));
}

Json RestReader::post(const std::string& path, const Json& body) const {
  const Reply reply = fetch_(path, body.dump(-1, ' ', false, Json::error_handler_t::replace));
  if (auto content = content_of(reply)) return std::move(*content);
  const std::string refusal = refusal_in(reply);
  throw refusal.empty() ? not_troupe() : Failure(fmt::format("The scheduler refuses: {}.", refusal));
}

std::optional<Json> RestReader::content_of(const Reply& reply) const {
  if (reply.status == 404) return std::nullopt;
  if (reply.status == 200) {
    Json body = Json::parse(reply.body);
    if (is_deeper_than(body, deepest_reply)) throw not_troupe();
    return body;
  }
  const std::string refusal = refusal_in(reply);
  if (!reply.leader.empty()) {
    throw Outage(
        fmt::format("{} does not schedule ({}). Try again, or point --server at the leader.", server_, refusal));
  }
  if (reply.status == 413) throw Failure("The request is too large for the scheduler.");
  if (reply.is_from_cluster && (reply.status == 401 || reply.status == 403)) {
    throw Failure(fmt::format("The request is refused ({}). An administrator can give you Troupe's reader role.",
                              refusal.empty() ? fmt::format("HTTP {}", reply.status) : refusal));
  }
  if (reply.status == 401) {
    throw Failure(
        fmt::format("{} needs a valid token ({}). Get one with `kubectl create token ACCOUNT`, and give it with "
                    "--token-file or TROUPE_TOKEN.",
                    server_, refusal.empty() ? "HTTP 401" : refusal));
  }
  if (reply.status == 403) {
    throw Failure(
        fmt::format("{} refuses ({}). Use the scheduler's --api address with the token of a user who has "
                    "Troupe's reader role, or use `kubectl port-forward`.",
                    server_, refusal.empty() ? "HTTP 403" : refusal));
  }
  if (reply.status > 500) {
    throw Outage(fmt::format("{} is unavailable ({}). Try again in a moment.", server_,
                             refusal.empty() ? fmt::format("HTTP {}", reply.status) : refusal));
  }
  if (!refusal.empty()) throw Failure(fmt::format("The scheduler refuses: {}.", refusal));
  throw Failure(fmt::format("HTTP {}: {}", reply.status, not_troupe().what()));
}

Json RestReader::get(const std::string& path, const Query& query) const {
  if (auto found = find(path, query)) return std::move(*found);
  throw not_troupe();
}

Json RestReader::get_in_partition(const std::string& path, const Query& query) const {
  if (auto found = find_in_partition(path, query)) return std::move(*found);
  throw not_troupe();
}

std::optional<Json> RestReader::find_in_partition(const std::string& path, const Query& query) const {
  auto found = find(partition_path() + path, query);
  if (!found) require_partition();
  return found;
}

std::optional<Json> RestReader::find_application(const std::string& id, const std::string& suffix, Query query) const {
  // The ID goes in the query, because an ID such as `..` cannot be part of a path.
  query["id"] = id;
  return find_in_partition("/application/-" + suffix, query);
}

Json RestReader::get_all_nodes() const {
  constexpr int nodes_a_page = 500;
  Json nodes = Json::array();
  for (int offset = 0; nodes.size() == static_cast<std::size_t>(offset); offset += nodes_a_page) {
    for (Json& node : get(fmt::format("/ws/v1/partition/{}/nodes", url_escaped(partition_)),
                          {{"offset", std::to_string(offset)}, {"limit", std::to_string(nodes_a_page)}})) {
      for (const char* bulk : {"allocations", "foreignAllocations"}) node.erase(bulk);
      nodes.push_back(std::move(node));
    }
  }
  return nodes;
}

std::string RestReader::partition_path() const { return "/troupe/v1/partition/" + url_escaped(partition_); }

void RestReader::require_ready() const {
  const Reply reply = fetch_("/readyz", {});
  if (reply.status == 200) return;
  if (reply.status != 503) throw not_troupe();
  throw Outage(fmt::format("The scheduler is not ready: {}. Start its shim, or wait until it has loaded the cluster.",
                           refusal_in(reply)));
}

void RestReader::require_partition() const {
  require_ready();
  std::vector<std::string> names;
  for (const Json& partition : get("/ws/v1/partitions")) {
    names.push_back(partition.at("name"));
    if (lower_case(names.back()) == lower_case(partition_)) return;
  }
  throw Failure(
      fmt::format("There is no partition {}. Give --partition one of: {}.", partition_, absl::StrJoin(names, ", ")));
}

}  // namespace troupe::client
