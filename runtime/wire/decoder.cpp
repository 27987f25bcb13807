#include "runtime/wire/decoder.hpp"

#include <fmt/format.h>

#include "messages/names.hpp"
#include "runtime/wire/application_tags.hpp"
#include "runtime/wire/encoder.hpp"

namespace troupe {
namespace {

constexpr std::size_t max_cached_shapes = 1U << 14U;

// Sorts inputs into one request for each partition.
class Batches {
 public:
  Batches(const std::string& rm_id, int expected)
      : prefix_(long_partition_name(rm_id, "")), expected_(static_cast<std::size_t>(expected)) {}

  void add(std::string_view partition, Input input) {
    if (partition.starts_with(prefix_)) partition.remove_prefix(prefix_.size());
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

std::string too_many_types() { return fmt::format("the limit of {} resource types is reached", max_resource_types); }

}  // namespace

std::vector<Request> Decoder::decode(const si::v1::NodeRequest& request, UserResolver& /*users*/, Time /*now*/) {
  Batches batches(request.rmid(), request.nodes_size());
  for (const si::v1::NodeInfo& node : request.nodes()) {
    const auto named = node.attributes().find("si/node-partition");
    const std::string_view partition = named == node.attributes().end() ? std::string_view() : named->second;
    if (auto input = input_of(node)) batches.add(partition, std::move(*input));
  }
  return batches.take();
}

std::optional<Input> Decoder::input_of(const si::v1::NodeInfo& node) {
  using Action = si::v1::NodeInfo;
  switch (node.action()) {
    case Action::CREATE:
    case Action::CREATE_DRAIN:
      if (Shape capacity = shape_of(node.schedulableresource())) {
        return AddNode{node.nodeid(), tags_of(node.attributes()), std::move(capacity),
                       node.action() == Action::CREATE_DRAIN};
      }
      return Unreadable{NodeVerdict{node.nodeid(), too_many_types()}};
    case Action::UPDATE:
      if (Shape capacity = node.has_schedulableresource() ? shape_of(node.schedulableresource()) : nullptr) {
        return ResizeNode{node.nodeid(), std::move(capacity)};
      }
      return std::nullopt;
    case Action::DRAIN_NODE:
    case Action::DRAIN_TO_SCHEDULABLE:
      return DrainNode{node.nodeid(), node.action() == Action::DRAIN_NODE};
    case Action::DECOMISSION:
      return RemoveNode{node.nodeid()};
    default:
      return std::nullopt;
  }
}

std::vector<Request> Decoder::decode(const si::v1::ApplicationRequest& request, UserResolver& users, Time now) {
  Batches batches(request.rmid(), request.new__size() + request.remove_size());
  for (const auto& added : request.new_()) batches.add(added.partitionname(), input_of(added, users, now));
  for (const auto& removed : request.remove())
    batches.add(removed.partitionname(), RemoveApplication{removed.applicationid()});
  return batches.take();
}

Input Decoder::input_of(const si::v1::AddApplicationRequest& application, UserResolver& users, Time now) {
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
  read_application_tags(spec);
  users.resolve(spec, now);
  if (const Shape gang = shape_of(application.placeholderask())) {
    spec.gang = gang->positive();
  } else if (!spec.forced) {
    spec.refusal = too_many_types();
  }
  return AddApplication{std::make_shared<const ApplicationSpec>(std::move(spec))};
}

std::vector<Request> Decoder::decode(const si::v1::AllocationRequest& request, UserResolver& /*users*/, Time /*now*/) {
  const auto& releases = request.releases().allocationstorelease();
  Batches batches(request.rmid(), request.allocations_size() + releases.size());
  for (const auto& allocation : request.allocations()) batches.add(allocation.partitionname(), input_of(allocation));
  for (const auto& release : releases) {
    batches.add(release.partitionname(), ReleaseAllocation{release.applicationid(), release.allocationkey(),
                                                           termination_of(release.terminationtype())});
  }
  return batches.take();
}

Input Decoder::input_of(const si::v1::Allocation& allocation) {
  auto ask = std::make_shared<Ask>(Ask{.key = allocation.allocationkey(),
                                       .application = allocation.applicationid(),
                                       .task_group = allocation.taskgroupname(),
                                       .tags = tags_of(allocation.allocationtags()),
                                       .shape = shape_of(allocation.resourceperalloc()),
                                       .priority = allocation.priority(),
                                       .placeholder = allocation.placeholder(),
                                       .originator = allocation.originator(),
                                       .may_be_preempted = allocation.preemptionpolicy().allowpreemptself(),
                                       .may_preempt = allocation.preemptionpolicy().allowpreemptother()});
  if (!ask->shape) return Unreadable{AskRefused{std::move(ask), too_many_types()}};
  for (const auto& [key, value] : ask->tags) {
    if (key == "creationTime") ask->created = read_unix_seconds(value).value_or(never);
    if (key == "yunikorn.apache.org/requiredNode") ask->required_node = value;
    if (key == "foreign") ask->foreign = true;
  }
  return PutAllocation{std::move(ask), allocation.nodeid()};
}

Shape Decoder::shape_of(const si::v1::Resource& resource) {
  Resources amounts;
  for (const auto& [name, quantity] : resource.resources()) {
    auto type = types_.find(name);
    if (type == types_.end()) {
      const auto interned = intern_resource_type(name);
      if (!interned) return nullptr;
      type = types_.emplace(name, *interned).first;
    }
    amounts.set(type->second, quantity.value());
  }
  if (shapes_.size() >= max_cached_shapes) shapes_.clear();
  Shape& shape = shapes_[amounts];
  if (!shape) shape = std::make_shared<const Resources>(std::move(amounts));
  return shape;
}

}  // namespace troupe
