#include "runtime/kubernetes/objects/act_record.hpp"

#include <algorithm>

#include <absl/time/time.h>
#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/base/url_coding.hpp"
#include "runtime/kubernetes/objects/field.hpp"
#include "runtime/kubernetes/objects/json_text.hpp"
#include "runtime/kubernetes/objects/keys.hpp"

namespace troupe::kube {
namespace {

constexpr int act_record_version = 1;
constexpr std::size_t max_act_record_bytes = 16'384;

}  // namespace

void ActRecord::add(const Pod& pod) {
  if (std::ranges::count(pods, pod.uid) == 0) pods.push_back(pod.uid);
  if (!pod.bare() && std::ranges::count(owners, pod.owner) == 0) owners.push_back(pod.owner);
}

std::string write_act_record(const ActRecord& record) {
  const absl::Time time = absl::FromUnixNanos(unix_nanos(record.act.time));
  return json_text(Json{{"version", act_record_version},
                        {"act", name_of(record.act.kind)},
                        {"by", record.act.by},
                        {"time", absl::FormatTime("%Y-%m-%dT%H:%M:%E*SZ", time, absl::UTCTimeZone())},
                        {"namespace", record.ns},
                        {"application", record.application},
                        {"pods", record.pods},
                        {"owners", record.owners}});
}

ActRecord read_act_record(std::string_view text) {
  if (text.size() > max_act_record_bytes) throw Malformed(fmt::format("it is over {} bytes", max_act_record_bytes));
  simdjson::dom::parser parser;
  const Field root = parse_annotation(text, parser);
  if (const int version = root["version"].integer(); version != act_record_version)
    throw Malformed(fmt::format("it has version {}, and this Troupe knows version {}", version, act_record_version));
  const std::optional<Act::Kind> kind = act_named(root["act"].text());
  if (!kind) throw Malformed(fmt::format("the act {} is unknown", excerpt(root["act"].text())));
  Act act{*kind, root["by"].bounded_string(limits::identifier_bytes), root["time"].time()};
  if (act.by.empty() || act.time <= Time()) throw Malformed("it does not say who acted, and when");
  return {std::move(act), root["namespace"].string(), root["application"].string(), root["pods"].strings(),
          root["owners"].strings()};
}

ActMap read_act_map(const simdjson::dom::element& object) {
  const Field root("ConfigMap", object);
  ActMap map;
  read_or_warn(acts_map_name, map.warnings, [&] {
    map.version = root["metadata"]["resourceVersion"].string();
    for (const Field& entry : root["data"].members()) {
      read_or_warn(fmt::format("{} in {}", excerpt(entry.name()), acts_map_name), map.warnings,
                   [&] { map.records.emplace(entry.name(), read_act_record(entry.text())); });
    }
  });
  return map;
}

std::shared_ptr<const Act> read_own_act(std::string_view annotation, const Pod& pod) {
  if (annotation.empty()) return nullptr;
  ActRecord record = read_act_record(annotation);
  if (record.act.is_about_order()) throw Malformed("only an operator can promote an application");
  return std::ranges::count(record.pods, pod.uid) == 0 ? nullptr : std::make_shared<const Act>(std::move(record.act));
}

std::string acts_map_path(std::string_view space) {
  return fmt::format("/api/v1/namespaces/{}/configmaps/{}", url_escaped(space), acts_map_name);
}

std::string own_act_patch(const Pod& pod, const Act& act) {
  Json patch{{"metadata", {{"uid", pod.uid}}}};
  patch["metadata"]["annotations"][std::string(keys::act)] =
      write_act_record({act, pod.ns, pod.app_info->application, {pod.uid}});
  return json_text(patch);
}

}  // namespace troupe::kube
