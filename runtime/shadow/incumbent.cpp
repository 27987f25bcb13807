#include "runtime/shadow/incumbent.hpp"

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

Incumbent fetch_incumbent(const Url& url, const what_if::KeepGoing& keep_going) {
  constexpr std::size_t max_answer_bytes = std::size_t{512} << 20;
  constexpr long timeout_seconds = 30;
  CurlHandle curl(max_answer_bytes);
  curl.set(CURLOPT_TIMEOUT, timeout_seconds);
  curl.set(CURLOPT_ACCEPT_ENCODING, "gzip");
  curl.set(CURLOPT_NOPROGRESS, 0L);
  curl.set(CURLOPT_XFERINFOFUNCTION, abort_unless);
  curl.set(CURLOPT_XFERINFODATA, &keep_going);
  if (url.is_loopback()) curl.bypass_proxy();
  const auto get = [&](std::string_view route) {
    const std::string target = fmt::format("{}/ws/v1/partition/default/{}", url.as_written, route);
    if (const CURLcode code = curl.perform(target); code != CURLE_OK) throw std::runtime_error(curl.describe(code));
    if (curl.status() != 200) throw std::runtime_error(fmt::format("{} has answered HTTP {}", target, curl.status()));
    return curl.take_body();
  };
  const std::string applications = get("applications/active");
  return read_incumbent(applications, get("queues"));
}

}  // namespace troupe::shadow
