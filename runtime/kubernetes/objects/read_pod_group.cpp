#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/base/limits.hpp"
#include "runtime/kubernetes/objects/field.hpp"
#include "runtime/kubernetes/objects/limits.hpp"
#include "runtime/kubernetes/objects/read.hpp"

namespace troupe::kube {
namespace {

std::int64_t read_member_count(const Field& field) {
  const std::int64_t count = field.integer();
  if (count < 0 || count > max_members) {
    throw Malformed(fmt::format("{} must be from 0 to {}", excerpt(field.name()), max_members));
  }
  return count;
}

void read_volcano_spec(const Field& given, PodGroupSpec& spec) {
  // The CRD fills in `default`, so that name does not show a choice.
  if (given["queue"].text() != "default") spec.queue = given["queue"].bounded_string(limits::queue_path_bytes);
  spec.minimum.members = read_member_count(given["minMember"]);
  const std::vector<Field> roles = given["minTaskMember"].members();
  if (roles.size() > max_task_groups) {
    throw Malformed(fmt::format("minTaskMember has more than {} roles", max_task_groups));
  }
  Headcount by_role;
  for (const Field& role : roles) by_role.add(role.name(), read_member_count(role));
  if (by_role.total() <= spec.minimum.members) spec.minimum.by_group = std::move(by_role);
}

void read_native_spec(const Field& given, PodGroupSpec& spec) {
  spec.minimum.members = read_member_count(given["schedulingPolicy"]["gang"]["minCount"]);
  for (const Field& constraint : given["schedulingConstraints"]["topology"].items()) {
    if (!spec.topology.empty()) throw Malformed("it has more than one topology constraint");
    spec.topology = constraint["key"].bounded_string(limits::identifier_bytes);
  }
  // The API server fills in the other mode, `Pod` or `single`, so that one does not show a choice.
  const Field mode = given["disruptionMode"];
  spec.disrupted_whole = mode.is_text() ? mode.text() == "PodGroup" : static_cast<bool>(mode["all"]);
}

void read_group_spec(Kind kind, const Field& given, PodGroupSpec& spec) {
  if (kind == Kind::VolcanoPodGroup) {
    read_volcano_spec(given, spec);
  } else if (kind == Kind::PodGroup) {
    read_native_spec(given, spec);
  } else if (kind == Kind::Workload) {
    for (const Field& part : given["podGroups"].items()) {
      spec.minimum_of_parts[part["name"].string()] = read_member_count(part["policy"]["gang"]["minCount"]);
    }
  } else {
    spec.minimum.members = read_member_count(given["minMember"]);
  }
}

void read_group_status(Kind kind, const Field& given, PodGroupStatus& status) {
  using enum PodGroupPhase;
  if (kind == Kind::VolcanoPodGroup) {
    for (const PodGroupPhase phase : {Inqueue, Running, Unknown, Completed}) {
      if (given["phase"].text() == name_of(phase)) status.phase = phase;
    }
    status.running = given["running"].integer();
    status.succeeded = given["succeeded"].integer();
    status.failed = given["failed"].integer();
  }
  if (kind != Kind::PodGroup) return;
  for (const Field& condition : given["conditions"].items()) {
    const auto has_it = [&](std::string_view version) {
      return condition["type"].text() == scheduled_condition_in(version);
    };
    if (std::ranges::none_of(pod_group_api(kind)->versions, has_it)) continue;
    using Scheduled = PodGroupStatus::Scheduled;
    status.scheduled =
        std::max(status.scheduled, condition["status"].text() == "True" ? Scheduled::True : Scheduled::False);
  }
}

}  // namespace

PodGroup read_pod_group(Kind kind, const simdjson::dom::element& object) {
  const Field root("PodGroup", object);
  PodGroup group{kind};
  const std::optional<std::string> problem = problem_in(fmt::format("the pod's {}", pod_group_api(kind)->noun), [&] {
    group.ns = root["metadata"]["namespace"].string();
    group.name = root["metadata"]["name"].string();
    group.uid = root["metadata"]["uid"].string();
    read_group_spec(kind, root["spec"], group.spec);
  });
  if (problem) group.spec = {.error = *problem};
  // A malformed status is written anew.
  problem_in("its status", [&] {
    read_group_status(kind, root["status"], group.status);
    group.generation = root["metadata"]["generation"].integer();
  });
  return group;
}

bool lists_resource(const std::string& resource_list, std::string_view plural) {
  simdjson::dom::parser parser;
  bool found = false;
  problem_in("discovery", [&] {
    for (const Field& resource : parse_annotation(resource_list, parser)["resources"].items()) {
      found |= resource["name"].text() == plural;
    }
  });
  return found;
}

// Vendors add a suffix, as in `34+`.
int minor_version_in(const std::string& version_info) {
  simdjson::dom::parser parser;
  int minor = 0;
  problem_in("the version", [&] {
    const std::string_view text = parse_annotation(version_info, parser)["minor"].text();
    std::from_chars(text.data(), text.data() + text.size(), minor);
  });
  return minor;
}

}  // namespace troupe::kube
