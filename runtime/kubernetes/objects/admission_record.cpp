#include "runtime/kubernetes/objects/admission_record.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "messages/names.hpp"
#include "messages/resource_type.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/kubernetes/objects/amounts.hpp"
#include "runtime/kubernetes/objects/application_info.hpp"
#include "runtime/kubernetes/objects/json_text.hpp"
#include "runtime/kubernetes/objects/keys.hpp"
#include "runtime/submissions/application_tags.hpp"

namespace troupe::kube {
namespace {

constexpr int record_version = 1;
// The API server refuses every write to a pod whose annotations, with their keys, are larger than this.
constexpr std::size_t all_annotations_bytes = std::size_t{256} * 1024;
// Every pod of the application gets a copy.
constexpr std::size_t recorded_task_groups_bytes = std::size_t{8} * 1024;

// The terms that are plain text, by their keys in the record.
constexpr auto text_terms = std::to_array<std::pair<const char*, std::string ApplicationInfo::*>>({
    {"id", &ApplicationInfo::application},
    {"workload", &ApplicationInfo::workload},
    {"queue", &ApplicationInfo::queue},
    {"user", &ApplicationInfo::user},
    {"policy", &ApplicationInfo::policy_parameters},
    {"maxRuntime", &ApplicationInfo::max_runtime},
    {"topology", &ApplicationInfo::topology},
    {"preferredTopology", &ApplicationInfo::preferred_topology},
});

std::string record_head(const Pod& pod) {
  return fmt::format(R"({}"pod":"{}",)", admission_record_prefix(pod.app_info->scheduler_name), pod.uid);
}

// Leaves out what is empty, zero or false, as an absent member reads as that.
template <class Value>
void put_member(Json& object, const char* key, const Value& value) {
  if (value != Value()) object[key] = value;
}

std::int64_t seconds_in(Time time) { return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count(); }

Json amounts_json(const Resources& amounts) {
  Json object;
  for (const Resources::Entry& entry : amounts) object[name_of(entry.type())] = saturated(entry.amount());
  return object;
}

Json level_json(const Admission::Level& level) {
  Json object = Json::object();
  put_member(object, "dynamic", level.dynamic);
  put_member(object, "max", amounts_json(level.quota.max));
  put_member(object, "guaranteed", amounts_json(level.quota.guaranteed));
  put_member(object, "maxApplications", level.quota.max_applications);
  for (const auto& [key, value] : level.properties) object["properties"][key] = value;
  return object;
}

Json originator_json(const AdmissionRecord& record, const Pod& pod) {
  const ApplicationInfo& terms = *record.terms;
  Json object{{"namespace", record.ns},
              {"name", record.originator.name},
              {"uid", record.originator.uid},
              {"created", seconds_in(record.created)}};
  for (const auto& [key, member] : text_terms) put_member(object, key, terms.*member);
  put_member(object, "owner", record.owner);
  put_member(object, "podGroupQueue", terms.has_group_queue);
  put_member(object, "generatedId", !terms.has_id);
  put_member(object, "groups", terms.groups);
  put_member(object, "minMembers", terms.min_members);
  if (terms.disruption) object["disruption"] = *terms.disruption ? "gang" : "pod";
  if (terms.gang && (terms.gang == pod.app_info->gang || terms.gang->text.size() > recorded_task_groups_bytes)) {
    object["omitsTaskGroups"] = true;
  } else if (terms.gang) {
    object["taskGroups"] = terms.gang->text;
  }
  return object;
}

template <class Number>
Number recorded_number(const Field& field) {
  Number number = 0;
  if (field && (!absl::SimpleAtoi(field.json(), &number) || std::cmp_less(number, 0))) {
    throw Malformed(excerpt(field.name()) + " must be a whole number of zero or more");
  }
  return number;
}

Time recorded_time(const Field& field) {
  const std::optional<Time> time = read_unix_seconds(field.json());
  if (!time) throw Malformed(excerpt(field.name()) + " must be a time in seconds");
  return *time;
}

std::string recorded_name(const Field& field) {
  if (field.text().empty() || field.text().size() > limits::identifier_bytes) {
    throw Malformed(fmt::format("{} must have 1 to {} bytes", excerpt(field.name()), limits::identifier_bytes));
  }
  return field.string();
}

// Unlike in a request, a zero counts: it forbids its type.
Resources recorded_amounts(const Field& field, ResourceTypeAllowance& allowance) {
  Amounts amounts;
  for (const Field& each : field.members()) amounts[each.name()] = recorded_number<std::int64_t>(each);
  if (amounts.size() > limits::types_in_resource || !allowance.admit(type_names_in(amounts))) {
    throw Malformed(excerpt(field.name()) + " names too many resource types");
  }
  Resources resources;
  for (const auto& [name, amount] : amounts) resources.set(intern_resource_type(name).value(), amount);
  return resources;
}

AdmissionPtr recorded_admission(const Field& root, ResourceTypeAllowance& allowance) {
  Admission admission{.queue = root["queue"].string(), .group = root["group"].string()};
  const std::string& path = admission.queue;
  const std::vector<Field> levels = root["levels"].items();
  if (!is_queue_path(path) || path != lower_case(path) || !is_at_or_below(path, root_queue) ||
      is_at_or_below(path, recovery_queue) || levels.empty() || levels.size() >= max_queue_depth ||
      std::cmp_not_equal(std::ranges::count(path, '.'), levels.size())) {
    throw Malformed(
        fmt::format("{} is not the path of a queue {} levels below the root", excerpt(path), levels.size()));
  }
  for (const Field& level : levels) {
    const Tags properties = level["properties"].tags();
    admission.levels.push_back(
        {.quota = {recorded_amounts(level["max"], allowance), recorded_amounts(level["guaranteed"], allowance),
                   recorded_number<std::uint64_t>(level["maxApplications"])},
         .properties = {properties.begin(), properties.end()},
         .dynamic = level["dynamic"].flag()});
  }
  return std::make_shared<const Admission>(std::move(admission));
}

void read_recorded_originator(const Field& written, const Pod& pod, const PodOptions& options, Interners& interners,
                              AdmissionRecord& record) {
  record.ns = recorded_name(written["namespace"]);
  record.originator = {recorded_name(written["name"]), recorded_name(written["uid"])};
  record.owner = written["owner"].string();
  record.created = recorded_time(written["created"]);
  record.omits_task_groups = written["omitsTaskGroups"].flag();
  ApplicationInfo terms{.has_id = !written["generatedId"].flag(),
                        .has_group_queue = written["podGroupQueue"].flag(),
                        .groups = written["groups"].strings()};
  for (const auto& [key, member] : text_terms) terms.*member = written[key].string();
  if (terms.application.empty() || terms.user.empty()) throw Malformed("it names no ID or no user");
  terms.disruption = read_disruption(written["disruption"].string());
  const auto min_members = recorded_number<std::int64_t>(written["minMembers"]);
  if (min_members > max_members) throw Malformed(min_members_complaint(std::to_string(min_members)));
  if (!options.gangs_disabled) terms.min_members = min_members;
  if (record.omits_task_groups) terms.gang = pod.app_info->gang;
  if (Gang gang{written["taskGroups"].string()}; !gang.text.empty() && !options.gangs_disabled) {
    terms.gang = interners.gangs.share(std::move(gang), [&](Gang& added) { parse_gang(added, interners.types); });
  }
  record.terms = interners.app_infos.share(std::move(terms));
}

}  // namespace

ApplicationInfo with_terms(ApplicationInfo own, const ApplicationInfo& terms) {
  for (const auto& [key, member] : text_terms) own.*member = terms.*member;
  own.has_id = terms.has_id;
  own.has_group_queue = terms.has_group_queue;
  own.groups = terms.groups;
  own.gang = terms.gang;
  own.min_members = terms.min_members;
  own.disruption = terms.disruption;
  return own;
}

std::string admission_record_prefix(std::string_view scheduler_name) {
  return fmt::format(R"({{"scheduler":"{}",)", scheduler_name);
}

std::string write_admission_record(const AdmissionRecord& record, const Pod& pod, std::string_view task_group) {
  Json body{{"version", record_version},
            {"application", record.application},
            {"queue", record.admission->queue},
            {"originator", originator_json(record, pod)},
            {"started", seconds_in(record.started)}};
  for (const Admission::Level& level : record.admission->levels) body["levels"].push_back(level_json(level));
  put_member(body, "group", record.admission->group);
  put_member(body, "resolvedGroups", record.resolved_groups);
  put_member(body, "backfilled", record.backfilled);
  put_member(body, "taskGroup", task_group);
  std::string text = record_head(pod) + json_text(body).substr(1);
  return pod.annotation_bytes + keys::admission_record.size() + text.size() <= all_annotations_bytes ? text : "";
}

std::string_view admission_record_body(std::string_view annotation, const Pod& pod) {
  if (annotation.empty() || pod.node.empty()) return {};
  const std::string head = record_head(pod);
  return annotation.starts_with(head) ? annotation.substr(head.size()) : std::string_view();
}

std::optional<AdmissionRecord> read_admission_record(const Pod& pod, const PodOptions& options, Interners& interners,
                                                     std::string& problem) {
  AdmissionRecord record{.bound = pod.scheduled};
  const auto flaw = problem_in(keys::admission_record, [&] {
    simdjson::dom::parser parser;
    const Field root = parse_annotation('{' + *pod.admission_record, parser);
    if (const int version = root["version"].integer(); version != record_version) {
      throw Malformed(fmt::format("it has version {}, and this release reads version {}", version, record_version));
    }
    record.application = recorded_name(root["application"]);
    record.admission = recorded_admission(root, interners.types);
    read_recorded_originator(root["originator"], pod, options, interners, record);
    record.started = recorded_time(root["started"]);
    record.resolved_groups = root["resolvedGroups"].strings();
    record.backfilled = root["backfilled"].flag();
    if (pod.placeholder || !options.gangs_disabled) record.task_group = root["taskGroup"].string();
  });
  problem = flaw.value_or("");
  return flaw ? std::nullopt : std::optional(std::move(record));
}

}  // namespace troupe::kube
