#include "runtime/wire/decoder.hpp"

#include <fmt/format.h>

#include "messages/ask_flaw.hpp"
#include "messages/names.hpp"
#include "messages/resource_type.hpp"
#include "runtime/core/log.hpp"
#include "runtime/wire/application_tags.hpp"
#include "runtime/wire/encoder.hpp"
#include "runtime/wire/excess.hpp"
#include "runtime/wire/log_throttle.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_cached_amounts = 1U << 16U;

// Sorts inputs into one request for each partition.
class Batches {
 public:
  Batches(const std::string& rm_id, int expected)
      : prefix_(long_partition_name(rm_id, "")), expected_(static_cast<std::size_t>(expected)) {}

  // Where the checks of each item begin.
  Excess check(std::string_view partition) const {
    Excess excess;
    excess.identifier("the partition name", short_name(partition));
    return excess;
  }

  void add(std::string_view partition, Input input) {
    partition = short_name(partition).substr(0, limits::identifier_bytes);  // a longer one brings only a rejection
    if (partition.empty()) partition = default_partition;
    if (requests_.empty() || requests_[current_].partition != partition) {
      const auto [place, added] = places_.try_emplace(std::string(partition), requests_.size());
      current_ = place->second;
      if (added) requests_.push_back({place->first});
      if (added && current_ == 0) requests_.front().inputs.reserve(expected_);
    }
    requests_[current_].inputs.push_back(std::move(input));
  }

  std::vector<Request> take() { return std::move(requests_); }

 private:
  std::string_view short_name(std::string_view partition) const {
    return partition.starts_with(prefix_) ? partition.substr(prefix_.size()) : partition;
  }

  std::string prefix_;
  std::size_t expected_;
  std::vector<Request> requests_;
  absl::flat_hash_map<std::string, std::size_t> places_;
  std::size_t current_ = 0;
};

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
    default:
      return Termination::StoppedByShim;
  }
}

std::string reason_for(const Excess& excess) {
  return excess ? excess.reason() : fmt::format("the limit of {} resource types is reached", max_resource_types);
}

void log_ignored(std::string_view what, std::string_view identifier, const Excess& excess, Time now) {
  static LogThrottle throttle;  // one for all streams, or reopening them would get round it
  const auto left_out = throttle.admit(now);
  if (!left_out) return;
  log(Logger::Shim, LogLevel::Warning,
      fmt::format("ignored {} {}: {}{}", what, excerpt(identifier), reason_for(excess),
                  *left_out > 0 ? fmt::format(" ({} such lines were left out)", *left_out) : ""));
}

// Judges it without naming its types, which would take places in the table: only the signs of its amounts matter.
std::string_view flaw_without_types(const si::v1::Allocation& allocation) {
  Resources signs;
  for (const auto& [name, quantity] : allocation.resourceperalloc().resources()) {
    if (quantity.value() != 0)
      signs.set(quantity.value() < 0 ? ResourceType::Vcore : ResourceType::Memory, quantity.value());
  }
  return flaw_of({.key = allocation.allocationkey(),
                  .task_group = allocation.taskgroupname(),
                  .shape = std::make_shared<const Resources>(std::move(signs)),
                  .placeholder = allocation.placeholder()});
}

Input rejection_of(const si::v1::Allocation& allocation, std::string reason) {
  static const Shape nothing = std::make_shared<const Resources>();
  Ask ask{
      .key = echo_of(allocation.allocationkey()), .application = echo_of(allocation.applicationid()), .shape = nothing};
  return Unreadable{AskRefused{std::make_shared<const Ask>(std::move(ask)), std::move(reason)}};
}

void check_application(const si::v1::AddApplicationRequest& application, Excess& excess) {
  const auto& groups = application.ugi().groups();
  excess.identifier("the application ID", application.applicationid())
      .identifier("the queue name", application.queuename(), limits::queue_path_bytes)
      .identifier("the user name", application.ugi().user())
      .at_most("the number of groups", static_cast<std::size_t>(groups.size()), limits::groups)
      .pairs("tags", application.tags(), limits::tags, limits::tag_bytes)
      .amounts(application.placeholderask().resources());
  std::size_t bytes = 0;
  for (const std::string& group : groups) {
    excess.identifier("a group name", group);
    bytes += group.size();
  }
  excess.at_most("the size of the groups in bytes", bytes, limits::group_bytes);
}

}  // namespace

std::vector<Request> Decoder::decode(const si::v1::NodeRequest& request, UserResolver& /*users*/, Time now) {
  Batches batches(request.rmid(), request.nodes_size());
  for (const si::v1::NodeInfo& node : request.nodes()) {
    const auto named = node.attributes().find("si/node-partition");
    const std::string_view partition = named == node.attributes().end() ? std::string_view() : named->second;
    Excess excess = batches.check(partition);
    excess.identifier("the node ID", node.nodeid());
    if (node.action() == si::v1::NodeInfo::CREATE || node.action() == si::v1::NodeInfo::CREATE_DRAIN) {
      batches.add(partition, addition_of(node, excess));
    } else if (auto input = change_of(node, excess, now)) {
      batches.add(partition, std::move(*input));
    }
  }
  return batches.take();
}

Input Decoder::addition_of(const si::v1::NodeInfo& node, Excess& excess) {
  // The partition refuses an empty ID, so its types are not worth a place in the table.
  const auto& resource = node.nodeid().empty() ? si::v1::Resource::default_instance() : node.schedulableresource();
  excess.pairs("attributes", node.attributes(), limits::tags, limits::tag_bytes);
  Shape capacity = shape_of(resource, excess);
  if (!capacity) return Unreadable{NodeVerdict{echo_of(node.nodeid()), reason_for(excess)}};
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
    Excess excess = batches.check(added.partitionname());
    batches.add(added.partitionname(), input_of(added, excess, users, now));
  }
  for (const auto& removed : request.remove()) {
    Excess excess = batches.check(removed.partitionname());
    if (excess.identifier("the application ID", removed.applicationid())) {
      log_ignored("the removal of", removed.applicationid(), excess, now);
    } else {
      batches.add(removed.partitionname(), RemoveApplication{removed.applicationid()});
    }
  }
  return batches.take();
}

Input Decoder::input_of(const si::v1::AddApplicationRequest& application, Excess& excess, UserResolver& users,
                        Time now) {
  check_application(application, excess);
  if (excess) return Unreadable{ApplicationVerdict{echo_of(application.applicationid()), excess.reason()}};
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
  // The types come last, so that an application that is refused here adds none.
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
    Excess excess = batches.check(allocation.partitionname());
    batches.add(allocation.partitionname(), input_of(allocation, excess));
  }
  for (const auto& release : releases) {
    Excess excess = batches.check(release.partitionname());
    if (excess.identifier("the application ID", release.applicationid())
            .identifier("the allocation key", release.allocationkey())) {
      log_ignored("the release of", release.allocationkey(), excess, now);
    } else {
      batches.add(release.partitionname(), ReleaseAllocation{release.applicationid(), release.allocationkey(),
                                                             termination_of(release.terminationtype())});
    }
  }
  return batches.take();
}

Input Decoder::input_of(const si::v1::Allocation& allocation, Excess& excess) {
  excess.identifier("the allocation key", allocation.allocationkey())
      .identifier("the application ID", allocation.applicationid())
      .identifier("the node ID", allocation.nodeid())
      .identifier("the task group name", allocation.taskgroupname())
      .at_most("the number of resource types", allocation.resourceperalloc().resources().size(),
               limits::types_in_resource)
      .pairs("tags", allocation.allocationtags(), limits::tags, limits::tag_bytes);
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
    if (key == "foreign") ask->foreign = true;
  }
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
    shape = std::make_shared<const Resources>(std::move(amounts));
  }
  return shape;
}

}  // namespace troupe
