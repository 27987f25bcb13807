#include "tests/support/case_script.hpp"

#include <algorithm>
#include <stdexcept>

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "messages/support/overloaded.hpp"

namespace troupe {
namespace {

using Strings = std::vector<std::string>;

std::string unless_dash(const std::string& word) { return word == "-" ? "" : word; }

void set_amounts(const std::string& text, si::v1::Resource& resource) {
  for (const std::string& pair : Strings(absl::StrSplit(unless_dash(text), ',', absl::SkipEmpty()))) {
    const std::size_t colon = pair.rfind(':');
    (*resource.mutable_resources())[pair.substr(0, colon)].set_value(std::stoll(pair.substr(colon + 1)));
  }
}

void set_prefixed(const CaseStep& step, const std::string& prefix,
                  google::protobuf::Map<std::string, std::string>& map) {
  for (const auto& [key, value] : step.options) {
    if (key.starts_with(prefix)) map[key.substr(prefix.size())] = value;
  }
}

std::string partition_of(const CaseStep& step) { return step.option("partition", "default"); }

WireRequest node_request(const CaseStep& step, si::v1::NodeInfo::ActionFromRM action) {
  si::v1::NodeRequest request;
  for (const std::string& name : expand_range(step.words.at(0))) {
    si::v1::NodeInfo& node = *request.add_nodes();
    node.set_nodeid(unless_dash(name));
    node.set_action(action);
    (*node.mutable_attributes())["si/node-partition"] = partition_of(step);
    set_prefixed(step, "attr.", *node.mutable_attributes());
    if (step.words.size() > 1) set_amounts(step.words[1], *node.mutable_schedulableresource());
  }
  return request;
}

WireRequest application_request(const CaseStep& step) {
  si::v1::ApplicationRequest request;
  for (const std::string& name : expand_range(step.words.at(0))) {
    si::v1::AddApplicationRequest& application = *request.add_new_();
    application.set_applicationid(name);
    application.set_queuename(step.option("queue"));
    application.set_partitionname(partition_of(step));
    application.mutable_ugi()->set_user(step.option("user", "alice"));
    for (const std::string& group : Strings(absl::StrSplit(step.option("groups", "staff"), ',', absl::SkipEmpty()))) {
      application.mutable_ugi()->add_groups(group);
    }
    set_prefixed(step, "tag.", *application.mutable_tags());
    application.set_gangschedulingstyle(step.option("style"));
    application.set_executiontimeoutmilliseconds(std::stoll(step.option("timeout", "0")));
    set_amounts(step.option("gang"), *application.mutable_placeholderask());
  }
  return request;
}

WireRequest removal_request(const CaseStep& step) {
  si::v1::ApplicationRequest request;
  si::v1::RemoveApplicationRequest& removal = *request.add_remove();
  removal.set_applicationid(step.words.at(0));
  removal.set_partitionname(partition_of(step));
  return request;
}

WireRequest ask_request(const CaseStep& step) {
  si::v1::AllocationRequest request;
  for (const std::string& key : expand_range(step.words.at(1))) {
    si::v1::Allocation& ask = *request.add_allocations();
    ask.set_applicationid(unless_dash(step.words.at(0)));
    ask.set_allocationkey(unless_dash(key));
    set_amounts(step.words.at(2), *ask.mutable_resourceperalloc());
    ask.set_partitionname(partition_of(step));
    ask.set_priority(std::stoi(step.option("priority", "0")));
    ask.set_nodeid(step.option("on"));
    ask.set_taskgroupname(step.option("group"));
    ask.set_placeholder(step.has("placeholder"));
    ask.set_originator(step.has("originator"));
    ask.mutable_preemptionpolicy()->set_allowpreemptself(!step.has("unpreemptable"));
    ask.mutable_preemptionpolicy()->set_allowpreemptother(!step.has("never-preempts"));
    set_prefixed(step, "tag.", *ask.mutable_allocationtags());
  }
  return request;
}

WireRequest release_request(const CaseStep& step) {
  const std::string written = step.option("type", "STOPPED_BY_RM");
  si::v1::TerminationType type{};
  if (!TerminationType_Parse(written, &type)) type = static_cast<si::v1::TerminationType>(std::stoi(written));
  si::v1::AllocationRequest request;
  for (const std::string& key : expand_range(step.words.at(1))) {
    si::v1::AllocationRelease& release = *request.mutable_releases()->add_allocationstorelease();
    release.set_applicationid(unless_dash(step.words.at(0)));
    release.set_allocationkey(unless_dash(key));
    release.set_partitionname(partition_of(step));
    release.set_terminationtype(type);
  }
  return request;
}

}  // namespace

std::optional<WireRequest> request_of(const CaseStep& step) {
  using Node = si::v1::NodeInfo;
  static const std::map<std::string, Node::ActionFromRM> node_actions{
      {"node", Node::CREATE},      {"node-drained", Node::CREATE_DRAIN},    {"resize", Node::UPDATE},
      {"drain", Node::DRAIN_NODE}, {"undrain", Node::DRAIN_TO_SCHEDULABLE}, {"remove-node", Node::DECOMISSION}};
  if (const auto action = node_actions.find(step.verb); action != node_actions.end())
    return node_request(step, action->second);
  if (step.verb == "app") return application_request(step);
  if (step.verb == "remove-app") return removal_request(step);
  if (step.verb == "ask") return ask_request(step);
  if (step.verb == "release") return release_request(step);
  return std::nullopt;
}

std::vector<std::string> events_of(const WireResponse& response) {
  Strings events;
  const auto add = [&](const Strings& words) {
    events.push_back(absl::StrJoin(
        words, " ", [](std::string* out, const std::string& word) { *out += word.empty() ? "-" : word; }));
  };
  std::visit(Overloaded{
                 [&](const si::v1::NodeResponse& nodes) {
                   for (const auto& each : nodes.accepted()) add({"node-accepted", each.nodeid()});
                   for (const auto& each : nodes.rejected()) add({"node-rejected", each.nodeid()});
                 },
                 [&](const si::v1::ApplicationResponse& applications) {
                   for (const auto& each : applications.accepted()) add({"app-accepted", each.applicationid()});
                   for (const auto& each : applications.rejected()) add({"app-rejected", each.applicationid()});
                   for (const auto& each : applications.updated()) add({"state", each.applicationid(), each.state()});
                 },
                 [&](const si::v1::AllocationResponse& asks) {
                   for (const auto& each : asks.new_())
                     add({"allocated", each.applicationid(), each.allocationkey(), each.nodeid()});
                   for (const auto& each : asks.rejectedallocations())
                     add({"ask-rejected", each.applicationid(), each.allocationkey()});
                   for (const auto& each : asks.released()) {
                     add({"released", each.applicationid(), each.allocationkey(),
                          TerminationType_Name(each.terminationtype())});
                   }
                 },
             },
             response);
  return events;
}

}  // namespace troupe
