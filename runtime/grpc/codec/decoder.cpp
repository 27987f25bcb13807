#include "runtime/grpc/codec/decoder.hpp"

#include <algorithm>

#include "messages/resource_type.hpp"
#include "runtime/grpc/codec/batches.hpp"
#include "runtime/grpc/codec/item_limits.hpp"
#include "runtime/grpc/codec/rejections.hpp"
#include "runtime/submissions/application_tags.hpp"
#include "runtime/submissions/kept_shapes.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_cached_amounts = 1U << 16U;

Tags tags_of(const google::protobuf::Map<std::string, std::string>& map) {
  Tags tags;
  tags.reserve(map.size());
  for (const auto& [key, value] : map) tags.emplace_back(key, value);
  std::sort(tags.begin(), tags.end());
  return tags;
}

Termination termination_of(si::v1::TerminationType type) {
  switch (type) {
    case si::v1::TIMEOUT:
      return Termination::Timeout;
    case si::v1::PREEMPTED_BY_SCHEDULER:
      return Termination::Preempted;
    case si::v1::PLACEHOLDER_REPLACED:
      return Termination::PlaceholderReplaced;
    case si::v1::STOPPED_BY_RM:
    case si::v1::UNKNOWN_TERMINATION_TYPE:
      return Termination::StoppedByShim;
    default:
      // The only newer termination type is SCHEDULING_FAILED_ON_RM, and no published interface gives its number yet.
      return Termination::FailedToStart;
  }
}

}  // namespace

std::vector<Request> Decoder::decode(const si::v1::NodeRequest& request, UserResolver& /*users*/, Time now) {
  Batches batches(request.rmid(), request.nodes_size());
  for (const si::v1::NodeInfo& node : request.nodes()) {
    const auto named = node.attributes().find("si/node-partition");
    const std::string_view partition = named == node.attributes().end() ? std::string_view() : named->second;
    Excess excess = excess_of(node, batches.short_name(partition));
    if (is_addition(node)) {
      batches.add(partition, addition_of(node, excess));
    } else if (auto input = change_of(node, excess, now)) {
      batches.add(partition, std::move(*input));
    }
  }
  return batches.take();
}

Input Decoder::addition_of(const si::v1::NodeInfo& node, Excess& excess) {
  // The partition refuses a node with an empty ID, so its resource types are not added to the table of types.
  const auto& resource = node.nodeid().empty() ? si::v1::Resource::default_instance() : node.schedulableresource();
  Shape capacity = shape_of(resource, excess);
  if (!capacity) return Unreadable{NodeVerdict{echoed_id(node.nodeid()), reason_for(excess)}};
  return AddNode{node.nodeid(), tags_of(node.attributes()), std::move(capacity),
                 node.action() == si::v1::NodeInfo::CREATE_DRAIN};
}

std::optional<Input> Decoder::change_of(const si::v1::NodeInfo& node, Excess& excess, Time now) {
  using Action = si::v1::NodeInfo;
  if (!excess) {
    switch (node.action()) {
      case Action::UPDATE:
        if (!node.has_schedulableresource()) return std::nullopt;
        if (Shape capacity = shape_of(node.schedulableresource(), excess)) {
          return ResizeNode{node.nodeid(), std::move(capacity)};
        }
        break;
      case Action::DRAIN_NODE:
      case Action::DRAIN_TO_SCHEDULABLE:
        return DrainNode{node.nodeid(), node.action() == Action::DRAIN_NODE};
      case Action::DECOMISSION:
        return RemoveNode{node.nodeid()};
      default:
        return std::nullopt;
    }
  }
  log_ignored("a change to the node", node.nodeid(), excess, now);
  return std::nullopt;
}

std::vector<Request> Decoder::decode(const si::v1::ApplicationRequest& request, UserResolver& users, Time now) {
  Batches batches(request.rmid(), request.new__size() + request.remove_size());
  for (const auto& added : request.new_()) {
    Excess excess = excess_of(added, batches.short_name(added.partitionname()));
    batches.add(added.partitionname(), input_of(added, excess, users, now));
  }
  for (const auto& removed : request.remove()) {
    if (const Excess excess = excess_of(removed, batches.short_name(removed.partitionname()))) {
      log_ignored("the removal of", removed.applicationid(), excess, now);
    } else {
      batches.add(removed.partitionname(), RemoveApplication{removed.applicationid()});
    }
  }
  return batches.take();
}

Input Decoder::input_of(const si::v1::AddApplicationRequest& application, Excess& excess, UserResolver& users,
                        Time now) {
  if (excess) return Unreadable{ApplicationVerdict{echoed_id(application.applicationid()), excess.reason()}};
  using std::chrono::milliseconds;
  constexpr auto longest = std::chrono::floor<milliseconds>(Duration::max());
  const auto& groups = application.ugi().groups();
  ApplicationSpec spec{.name = application.applicationid(),
                       .queue = application.queuename(),
                       .user = {application.ugi().user(), {groups.begin(), groups.end()}},
                       .tags = tags_of(application.tags()),
                       .hard = application.gangschedulingstyle() == "Hard",
                       .placeholder_timeout = std::clamp(milliseconds(application.executiontimeoutmilliseconds()),
                                                         milliseconds(0), longest)};
  spec.forced = is_forced(spec.tags);
  users.resolve(spec, now);
  if (spec.name.empty()) spec.refusal = "the application ID is empty";
  // Resource types are read last, so that an application that is refused here adds none to the table of types.
  if (spec.refusal.empty() || are_known_types(type_names_in(application.placeholderask().resources()))) {
    if (const Shape gang = shape_of(application.placeholderask(), excess)) {
      spec.gang = gang->positive();
    } else if (!spec.forced) {
      spec.refusal = reason_for(excess);
    }
  }
  read_application_tags(spec);
  return AddApplication{std::make_shared<const ApplicationSpec>(std::move(spec))};
}

std::vector<Request> Decoder::decode(const si::v1::AllocationRequest& request, UserResolver& /*users*/, Time now) {
  const auto& releases = request.releases().allocationstorelease();
  Batches batches(request.rmid(), request.allocations_size() + releases.size());
  for (const auto& allocation : request.allocations()) {
    Excess excess = excess_of(allocation, batches.short_name(allocation.partitionname()));
    batches.add(allocation.partitionname(), input_of(allocation, excess));
  }
  for (const auto& release : releases) {
    if (const Excess excess = excess_of(release, batches.short_name(release.partitionname()))) {
      log_ignored("the release of", release.allocationkey(), excess, now);
    } else {
      batches.add(release.partitionname(), ReleaseAllocation{release.applicationid(), release.allocationkey(),
                                                             termination_of(release.terminationtype())});
    }
  }
  return batches.take();
}

Input Decoder::input_of(const si::v1::Allocation& allocation, Excess& excess) {
  if (excess) return rejection_of(allocation, excess.reason());
  Shape shape = known_shape_of(allocation.resourceperalloc());
  if (!shape) {
    const std::string_view flaw = flaw_without_types(allocation);
    if (!flaw.empty() && !are_known_types(type_names_in(allocation.resourceperalloc().resources()))) {
      return rejection_of(allocation, std::string(flaw));
    }
    shape = shape_of(allocation.resourceperalloc(), excess);
    if (!shape) return rejection_of(allocation, reason_for(excess));
  }
  auto ask = std::make_shared<Ask>(Ask{.key = allocation.allocationkey(),
                                       .application = allocation.applicationid(),
                                       .task_group = allocation.taskgroupname(),
                                       .tags = tags_of(allocation.allocationtags()),
                                       .shape = std::move(shape),
                                       .priority = allocation.priority(),
                                       .placeholder = allocation.placeholder(),
                                       .originator = allocation.originator(),
                                       .may_be_preempted = allocation.preemptionpolicy().allowpreemptself(),
                                       .may_preempt = allocation.preemptionpolicy().allowpreemptother()});
  for (const auto& [key, value] : ask->tags) {
    if (key == "creationTime") ask->created = read_unix_seconds(value).value_or(never);
    if (key == "yunikorn.apache.org/requiredNode") ask->required_node = value;
    if (key == "foreign") {
      ask->foreign = true;
      ask->permanent = value == "static";
    }
  }
  ask->permanent |= !ask->required_node.empty();  // YuniKorn's shim gives that tag only to a DaemonSet's pods
  return PutAllocation{std::move(ask), allocation.nodeid()};
}

Shape Decoder::shape_of(const si::v1::Resource& resource, Excess& excess) {
  if (excess.amounts(resource.resources())) return nullptr;
  if (Shape shape = known_shape_of(resource)) return shape;
  const std::vector<std::string_view> names = type_names_in(resource.resources());
  if (!intern_resource_types(names)) return nullptr;
  for (const std::string_view name : names) types_.emplace(std::string(name), intern_resource_type(name).value());
  return known_shape_of(resource);
}

Shape Decoder::known_shape_of(const si::v1::Resource& resource) {
  Resources amounts;
  for (const auto& [name, quantity] : resource.resources()) {
    const auto type = types_.find(name);
    if (type == types_.end()) return nullptr;
    amounts.set(type->second, quantity.value());
  }
  if (cached_amounts_ >= max_cached_amounts) {
    shapes_.clear();
    cached_amounts_ = 0;
  }
  Shape& shape = shapes_[amounts];
  if (!shape) {
    cached_amounts_ += amounts.size() + 1;
    shape = intern_shape(std::move(amounts));
  }
  return shape;
}

}  // namespace troupe
