#include "runtime/grpc/codec/encoder.hpp"

#include <absl/container/flat_hash_set.h>

#include "messages/support/overloaded.hpp"

namespace troupe {
namespace {

// An upper estimate of one response's size, which tells when to start the next response.
class ResponseSize {
 public:
  bool is_full() const { return bytes_ >= limit; }
  void add(std::size_t text_bytes) { bytes_ += text_bytes + overhead; }

 private:
  static constexpr std::size_t limit = 1U << 18U;
  static constexpr std::size_t overhead = 64;
  std::size_t bytes_ = 0;
};

si::v1::TerminationType wire_type(Termination type) {
  constexpr std::array types{si::v1::STOPPED_BY_RM, si::v1::TIMEOUT, si::v1::PREEMPTED_BY_SCHEDULER,
                             si::v1::PLACEHOLDER_REPLACED};
  return types.at(static_cast<std::size_t>(type));
}

std::size_t write(const Placed& placed, si::v1::Allocation& written) {
  const Ask& ask = *placed.ask;
  written.set_allocationkey(ask.key);
  written.set_applicationid(ask.application);
  written.set_nodeid(placed.node->name);
  if (!ask.task_group.empty()) written.set_taskgroupname(ask.task_group);
  written.set_placeholder(ask.placeholder);
  written.set_originator(ask.originator);
  written.mutable_preemptionpolicy()->set_allowpreemptself(ask.may_be_preempted);
  written.mutable_preemptionpolicy()->set_allowpreemptother(ask.may_preempt);
  encode(ask.size(), *written.mutable_resourceperalloc());
  std::size_t bytes = ask.key.size() + ask.application.size() + placed.node->name.size() + ask.task_group.size();
  for (const auto& entry : ask.size()) bytes += name_of(entry.type()).size() + 16;
  return bytes;
}

std::size_t write(const Released& released, const std::string& partition, si::v1::AllocationRelease& written) {
  written.set_partitionname(partition);
  written.set_applicationid(released.ask->application);
  written.set_allocationkey(released.ask->key);
  written.set_terminationtype(wire_type(released.type));
  written.set_message(released.message.data(), released.message.size());
  return partition.size() + released.ask->application.size() + released.ask->key.size() + released.message.size();
}

std::size_t write(const AskRefused& refused, si::v1::RejectedAllocation& written) {
  written.set_allocationkey(refused.ask->key);
  written.set_applicationid(refused.ask->application);
  written.set_reason(refused.reason);
  return refused.ask->key.size() + refused.ask->application.size() + refused.reason.size();
}

}  // namespace

std::optional<Topic> topic_of(const Notice& notice) {
  using Carrier = std::optional<Topic>;
  return std::visit(Overloaded{[](const NodeVerdict&) -> Carrier { return Topic::Nodes; },
                               [](const ApplicationVerdict&) -> Carrier { return Topic::Applications; },
                               [](const StateChange&) -> Carrier { return Topic::Applications; },
                               [](const AskWaits&) -> Carrier { return std::nullopt; },
                               [](const EvictionNotice&) -> Carrier { return std::nullopt; },
                               [](const auto&) -> Carrier { return Topic::Allocations; }},
                    notice);
}

std::size_t encode(std::span<const Notice> notices, const std::string& /*partition*/, si::v1::NodeResponse& response) {
  std::size_t taken = 0;
  for (ResponseSize response_size; taken < notices.size() && !response_size.is_full(); ++taken) {
    const auto& verdict = std::get<NodeVerdict>(notices[taken]);
    if (verdict.refusal.empty()) {
      response.add_accepted()->set_nodeid(verdict.node);
    } else {
      auto& rejected = *response.add_rejected();
      rejected.set_nodeid(verdict.node);
      rejected.set_reason(verdict.refusal);
    }
    response_size.add(verdict.node.size() + verdict.refusal.size());
  }
  return taken;
}

std::size_t encode(std::span<const Notice> notices, const std::string& /*partition*/,
                   si::v1::ApplicationResponse& response) {
  absl::flat_hash_set<std::string_view> mentioned;
  std::size_t taken = 0;
  for (ResponseSize response_size; taken < notices.size() && !response_size.is_full(); ++taken) {
    if (const auto* change = std::get_if<StateChange>(&notices[taken])) {
      auto& updated = *response.add_updated();
      updated.set_applicationid(change->application);
      updated.set_state(std::string(name_of(change->state)));
      updated.set_statetransitiontimestamp(unix_nanos(change->time));
      updated.set_message(std::string(change->message));
      mentioned.insert(change->application);
      response_size.add(change->application.size());
      continue;
    }
    const auto& verdict = std::get<ApplicationVerdict>(notices[taken]);
    if (!mentioned.insert(verdict.application).second) break;
    if (verdict.refusal.empty()) {
      response.add_accepted()->set_applicationid(verdict.application);
    } else {
      auto& rejected = *response.add_rejected();
      rejected.set_applicationid(verdict.application);
      rejected.set_reason(verdict.refusal);
    }
    response_size.add(verdict.application.size() + verdict.refusal.size());
  }
  return taken;
}

// A shim reads a response's `new` before its `released`, so a key that is released in a response cannot be allocated
// again in the same one.
std::size_t encode(std::span<const Notice> notices, const std::string& partition,
                   si::v1::AllocationResponse& response) {
  using Name = std::pair<std::string_view, std::string_view>;
  absl::flat_hash_set<Name> gone;
  std::size_t taken = 0;
  for (ResponseSize response_size; taken < notices.size() && !response_size.is_full(); ++taken) {
    if (const auto* placed = std::get_if<Placed>(&notices[taken])) {
      if (!gone.empty() && gone.contains(Name(placed->ask->application, placed->ask->key))) break;
      response_size.add(write(*placed, *response.add_new_()));
    } else if (const auto* released = std::get_if<Released>(&notices[taken])) {
      gone.emplace(released->ask->application, released->ask->key);
      response_size.add(write(*released, partition, *response.add_released()));
    } else {
      const auto& refused = std::get<AskRefused>(notices[taken]);
      gone.emplace(refused.ask->application, refused.ask->key);
      response_size.add(write(refused, *response.add_rejectedallocations()));
    }
  }
  return taken;
}

void encode(const Resources& resources, si::v1::Resource& written) {
  auto& amounts = *written.mutable_resources();
  for (const auto& entry : resources) amounts[name_of(entry.type())].set_value(saturated(entry.amount()));
}

}  // namespace troupe
