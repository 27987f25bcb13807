#include "bench/wire.hpp"

#include <fmt/core.h>
#include <si/v1/si.pb.h>

namespace troupe::bench {
namespace {

constexpr const char* resource_manager = "troupe-bench";
constexpr const char* partition = "default";

template <class Request>
std::string serialize(Request& request) {
  request.set_rmid(resource_manager);
  return request.SerializeAsString();
}

template <class Parsed>
const Parsed& parse(const Message& message, google::protobuf::Arena& arena) {
  auto* parsed = google::protobuf::Arena::CreateMessage<Parsed>(&arena);
  if (!parsed->ParseFromString(message.bytes))
    throw Failure(fmt::format("the server sent a malformed {}", parsed->GetTypeName()));
  return *parsed;
}

void fill(si::v1::Resource& resource, const Size& size) {
  const auto set = [&resource](const char* type, std::int64_t amount) {
    if (amount != 0) (*resource.mutable_resources())[type].set_value(amount);
  };
  set("vcore", size.vcore);
  set("memory", size.memory);
  set("pods", size.pods);
  set("gpu", size.gpu);
}

si::v1::TerminationType termination_type(ReleaseCause cause) {
  switch (cause) {
    case ReleaseCause::TimedOut:
      return si::v1::TIMEOUT;
    case ReleaseCause::Preempted:
      return si::v1::PREEMPTED_BY_SCHEDULER;
    case ReleaseCause::Replaced:
      return si::v1::PLACEHOLDER_REPLACED;
    default:
      return si::v1::STOPPED_BY_RM;
  }
}

ReleaseCause release_cause(si::v1::TerminationType type) {
  for (const auto cause : {ReleaseCause::TimedOut, ReleaseCause::Preempted, ReleaseCause::Replaced})
    if (termination_type(cause) == type) return cause;
  return ReleaseCause::Stopped;
}

std::string rejection(const char* kind, const std::string& id, const std::string& reason) {
  return fmt::format("{} {} was rejected: {}", kind, id, reason);
}

Response summarize(const si::v1::NodeResponse& parsed) {
  Response response{.nodes_accepted = parsed.accepted_size()};
  for (const auto& node : parsed.rejected())
    response.rejections.push_back(rejection("node", node.nodeid(), node.reason()));
  return response;
}

Response summarize(const si::v1::ApplicationResponse& parsed) {
  Response response{.applications_accepted = parsed.accepted_size()};
  for (const auto& update : parsed.updated())
    if (update.state() == "Completed") ++response.applications_completed;
  for (const auto& application : parsed.rejected())
    response.rejections.push_back(rejection("application", application.applicationid(), application.reason()));
  return response;
}

Response summarize(const si::v1::AllocationResponse& parsed) {
  Response response;
  response.placements.reserve(parsed.new__size());
  for (const auto& allocation : parsed.new_())
    response.placements.push_back({.key = allocation.allocationkey(), .node = allocation.nodeid()});
  for (const auto& release : parsed.released())
    response.releases.push_back({.application = release.applicationid(),
                                 .key = release.allocationkey(),
                                 .cause = release_cause(release.terminationtype())});
  for (const auto& ask : parsed.rejectedallocations())
    response.rejections.push_back(rejection("ask", ask.allocationkey(), ask.reason()));
  return response;
}

}  // namespace

std::string encode_registration(const std::string& configuration) {
  si::v1::RegisterResourceManagerRequest request;
  request.set_version("1");
  request.set_policygroup("queues");
  request.set_config(configuration);
  return serialize(request);
}

Message encode(std::span<const Node> nodes) {
  si::v1::NodeRequest request;
  for (const Node& node : nodes) {
    auto& info = *request.add_nodes();
    info.set_nodeid(node.id);
    info.set_action(si::v1::NodeInfo::CREATE);
    (*info.mutable_attributes())["si/node-partition"] = partition;
    fill(*info.mutable_schedulableresource(), node.capacity);
  }
  return {.stream = Stream::Nodes, .bytes = serialize(request)};
}

Message encode(std::span<const Application> applications) {
  si::v1::ApplicationRequest request;
  for (const Application& application : applications) {
    auto& added = *request.add_new_();
    added.set_applicationid(application.id);
    added.set_queuename(application.queue);
    added.set_partitionname(partition);
    added.mutable_ugi()->set_user(application.user);
    added.mutable_ugi()->add_groups("staff");
    if (application.forced) (*added.mutable_tags())["application.create.force"] = "true";
    if (application.gang) {
      fill(*added.mutable_placeholderask(), *application.gang);
      added.set_gangschedulingstyle("Hard");
    }
  }
  return {.stream = Stream::Applications, .bytes = serialize(request)};
}

Message encode(std::span<const Ask> asks) {
  si::v1::AllocationRequest request;
  for (const Ask& ask : asks) {
    auto& allocation = *request.add_allocations();
    allocation.set_applicationid(ask.application);
    allocation.set_allocationkey(ask.key);
    allocation.set_partitionname(partition);
    allocation.set_nodeid(ask.running_on);
    allocation.set_taskgroupname(ask.task_group);
    allocation.set_placeholder(ask.placeholder);
    fill(*allocation.mutable_resourceperalloc(), ask.size);
    if (ask.preemptable) allocation.mutable_preemptionpolicy()->set_allowpreemptself(true);
    if (ask.may_preempt) allocation.mutable_preemptionpolicy()->set_allowpreemptother(true);
    if (ask.created)
      (*allocation.mutable_allocationtags())["creationTime"] =
          std::to_string(std::chrono::system_clock::to_time_t(*ask.created));
  }
  return {.stream = Stream::Allocations, .bytes = serialize(request)};
}

Message encode(std::span<const Release> releases) {
  si::v1::AllocationRequest request;
  for (const Release& release : releases) {
    auto& released = *request.mutable_releases()->add_allocationstorelease();
    released.set_applicationid(release.application);
    released.set_allocationkey(release.key);
    released.set_partitionname(partition);
    released.set_terminationtype(termination_type(release.cause));
  }
  return {.stream = Stream::Allocations, .bytes = serialize(request)};
}

Response decode(const Message& message) {
  google::protobuf::Arena arena;
  if (message.stream == Stream::Nodes) return summarize(parse<si::v1::NodeResponse>(message, arena));
  if (message.stream == Stream::Applications) return summarize(parse<si::v1::ApplicationResponse>(message, arena));
  return summarize(parse<si::v1::AllocationResponse>(message, arena));
}

}  // namespace troupe::bench
