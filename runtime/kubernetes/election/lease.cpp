#include "runtime/kubernetes/election/lease.hpp"

#include <absl/time/time.h>

#include "runtime/kubernetes/objects/field.hpp"
#include "runtime/kubernetes/objects/json_text.hpp"

namespace troupe::kube {
namespace {

constexpr const char* address_annotation = "troupe/address";

std::string leases_in(const std::string& space) {
  return "/apis/coordination.k8s.io/v1/namespaces/" + url_escaped(space) + "/leases";
}

}  // namespace

std::optional<Lease> read_lease(std::string json) {
  simdjson::dom::parser parser;
  simdjson::dom::element object;
  if (parser.parse(json).get(object) != simdjson::SUCCESS) return std::nullopt;
  Lease lease{.json = std::move(json)};
  const auto flaw = problem_in("the Lease", [&] {
    const Field whole("", object);
    lease.version = whole["metadata"]["resourceVersion"].string();
    lease.holder = whole["spec"]["holderIdentity"].string();
    if (!lease.holder.empty()) lease.address = whole["metadata"]["annotations"][address_annotation].string();
    lease.duration = std::chrono::seconds(std::max(whole["spec"]["leaseDurationSeconds"].integer(), 0));
  });
  if (flaw || lease.version.empty()) return std::nullopt;
  return lease;
}

std::string LeaseName::watch_path() const {
  return leases_in(space) + "?fieldSelector=" + url_escaped("metadata.name=" + name);
}

Call LeaseName::get() const { return {.path = leases_in(space) + "/" + url_escaped(name)}; }

Call LeaseName::put(const std::optional<Lease>& last, const std::string& holder, Duration duration, Time now,
                    const std::string& address) const {
  Json lease = last ? Json::parse(last->json) : Json::object();
  lease["apiVersion"] = "coordination.k8s.io/v1";
  lease["kind"] = "Lease";
  lease["metadata"]["name"] = name;
  if (!address.empty()) lease["metadata"]["annotations"][address_annotation] = address;
  Json& spec = lease["spec"];
  spec["holderIdentity"] = holder;
  spec["leaseDurationSeconds"] = std::chrono::ceil<std::chrono::seconds>(duration).count();
  const std::string time =
      absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", absl::FromUnixNanos(unix_nanos(now)), absl::UTCTimeZone());
  spec["renewTime"] = time;
  if (!holder.empty() && (!last || last->holder != holder)) {
    spec["acquireTime"] = time;
    spec["leaseTransitions"] = last ? spec.value("leaseTransitions", std::int64_t{0}) + 1 : 0;
  }
  if (last) return {.method = Method::Put, .path = get().path, .body = json_text(lease)};
  return {.method = Method::Post, .path = leases_in(space), .body = json_text(lease)};
}

}  // namespace troupe::kube
