#include "runtime/shadow/incumbent.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "runtime/base/curl_handle.hpp"
#include "runtime/kubernetes/objects/field.hpp"

namespace troupe::shadow {
namespace {

using kube::Field;

// A type that Troupe has never met is on no pod and in no quota, so it is left out.
Resources resources_in(const Field& amounts) {
  Resources resources;
  for (const Field& each : amounts.members()) {
    if (are_known_types({each.name()})) resources.set(intern_resource_type(each.name()).value(), each.wide_integer());
  }
  return resources;
}

Field parsed(std::string_view name, const std::string& text, simdjson::dom::parser& parser) {
  simdjson::dom::element root;
  if (parser.parse(text).get(root) != simdjson::SUCCESS)
    throw std::runtime_error(fmt::format("its {} are not JSON; give the address of its REST API", name));
  return {name, root};
}

int abort_unless(void* keep_going, curl_off_t /*to_get*/, curl_off_t /*got*/, curl_off_t /*to_send*/,
                 curl_off_t /*sent*/) {
  return (*static_cast<const what_if::KeepGoing*>(keep_going))() ? 0 : 1;
}

}  // namespace

std::string PreemptionReader::next_route() const {
  return instance_ ? fmt::format("events/batch?start={}", next_) : "events/batch?count=1";
}

std::vector<Preemption> PreemptionReader::take(const std::string& batch_json) {
  simdjson::dom::parser parser;
  const Field batch = parsed("events", batch_json, parser);
  const std::int64_t lowest = batch["LowestID"].wide_integer();
  const std::optional<std::string> before = std::exchange(instance_, batch["InstanceUUID"].string());
  if (before != instance_) {
    next_ = before ? lowest : batch["HighestID"].wide_integer() + 1;
    return {};
  }
  next_ = std::max(next_, lowest);
  std::vector<Preemption> preemptions;
  for (const Field& event : batch["EventRecords"].items()) {
    ++next_;
    if (event["message"].text().starts_with("Preempted by "))
      preemptions.push_back({event["objectID"].string(), event["message"].string()});
  }
  return preemptions;
}

Incumbent read_incumbent(const std::string& applications_json, const std::string& queues_json) {
  Incumbent incumbent;
  simdjson::dom::parser parser;
  for (const Field& application : parsed("applications", applications_json, parser).items()) {
    const std::string queue = application["queueName"].string();
    for (const Field& each : application["requests"].items()) incumbent.pods[each["allocationKey"].string()] = {queue};
    for (const Field& each : application["allocations"].items())
      incumbent.pods[each["allocationKey"].string()] = {queue, resources_in(each["resource"]), true};
  }
  for (std::vector<Field> unread{parsed("queues", queues_json, parser)}; !unread.empty();) {
    const Field queue = unread.back();
    unread.pop_back();
    incumbent.maximums[queue["queuename"].string()] = resources_in(queue["maxResource"]);
    for (const Field& child : queue["children"].items()) unread.push_back(child);
  }
  return incumbent;
}

Incumbent fetch_incumbent(const Url& url, PreemptionReader& reader, const what_if::KeepGoing& keep_going) {
  constexpr std::size_t max_answer_bytes = std::size_t{512} << 20;
  constexpr long timeout_seconds = 30;
  CurlHandle curl(max_answer_bytes);
  curl.set(CURLOPT_TIMEOUT, timeout_seconds);
  curl.set(CURLOPT_ACCEPT_ENCODING, "gzip");
  curl.set(CURLOPT_NOPROGRESS, 0L);
  curl.set(CURLOPT_XFERINFOFUNCTION, abort_unless);
  curl.set(CURLOPT_XFERINFODATA, &keep_going);
  if (url.is_loopback()) curl.bypass_proxy();
  const auto request = [&](std::string_view route) {
    std::string target = fmt::format("{}/ws/v1/{}", url.as_written, route);
    if (const CURLcode code = curl.perform(target); code != CURLE_OK) throw std::runtime_error(curl.describe(code));
    return target;
  };
  const auto get = [&](std::string_view route) {
    const std::string target = request(route);
    if (curl.status() != 200) throw std::runtime_error(fmt::format("{} has answered HTTP {}", target, curl.status()));
    return curl.take_body();
  };
  const std::string applications = get("partition/default/applications/active");
  Incumbent incumbent = read_incumbent(applications, get("partition/default/queues"));
  // The event log may be turned off.
  request(reader.next_route());
  if (curl.status() == 200) incumbent.preemptions = reader.take(curl.take_body());
  return incumbent;
}

}  // namespace troupe::shadow
