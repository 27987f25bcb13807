#include "runtime/client/acts/cluster_acts.hpp"

#include <array>
#include <ostream>

#include <fmt/format.h>

#include "runtime/base/terminal_table.hpp"
#include "runtime/client/acts/act_writer.hpp"
#include "runtime/client/acts/deletion.hpp"
#include "runtime/client/acts/held_queue.hpp"
#include "runtime/kubernetes/objects/field.hpp"

namespace troupe::client {
namespace {

struct Recorded {
  bool as_member = false;
  std::optional<std::string> refusal;  // why the caller may record it in neither way
};

Recorded record(const Cluster& cluster, const Target& target, const Act& act) {
  std::optional<std::string> no_operator = record_as_operator(cluster, target, act);
  if (!no_operator || act.is_about_order()) return {.refusal = std::move(no_operator)};
  const std::optional<std::string> no_member = record_as_member(cluster, target, act);
  return no_member ? Recorded{.refusal = *no_operator + ' ' + *no_member} : Recorded{.as_member = true};
}

// An operator's release overrides a hold from the namespace, whether or not the operator may edit its pods.
void release(const Cluster& cluster, const Target& target, const Act& act, std::ostream& out) {
  const std::optional<std::string> no_operator = record_as_operator(cluster, target, act);
  const bool is_own = has_own_hold(target);
  const std::optional<std::string> no_member = is_own ? record_as_member(cluster, target, act) : std::nullopt;
  if (no_operator && (!is_own || no_member)) {
    throw Failure(
        fmt::format("Cannot release {}. {} {}", target.application, *no_operator,
                    no_member.value_or("A team member can only lift a hold that was made in its namespace.")));
  }
  const std::string held_queue = held_queue_after_release(cluster, target);
  if (no_operator && held_queue.empty()) {
    print_line(fmt::format("{} is released, unless an operator holds it too.", target.application), out);
  } else {
    print_line(confirmation_of(act.kind, target.application, held_queue), out);
  }
}

void cancel(const Cluster& cluster, const Target& target, const Act& act, const ActOrder& order, std::ostream& out) {
  const Deletion deletion = plan_deletion(cluster, target, order.all);
  check_deletion(cluster, deletion);
  // The record goes first, so that the scheduler has it before the run ends.
  const bool is_recorded = !order.dry_run && deletion.ends_application;
  const std::optional<std::string> unrecorded = is_recorded ? record(cluster, target, act).refusal : std::nullopt;
  if (!order.dry_run) carry_out(cluster, deletion);
  for (const Deletion::Object& each : deletion.objects) {
    if (!each.is_owned) print_line(each.ref.text() + (order.dry_run ? " would be deleted." : " is deleted."), out);
  }
  if (is_recorded) print_line(confirmation_of(act.kind, target.application), out);
  if (unrecorded) print_line("The history will not show who cancelled it. " + *unrecorded, out);
}

void act_on(const Cluster& cluster, const Target& target, const Act& act, std::ostream& out) {
  const auto [as_member, refusal] = record(cluster, target, act);
  if (refusal) throw Failure(fmt::format("Cannot {} {}. {}", name_of(act.kind), target.application, *refusal));
  print_line(confirmation_of(act.kind, target.application), out);
  if (as_member) {
    print_line(
        "This is no operator's hold, so anybody who may edit its pods can release it. If you are an operator, give "
        "--scheduler-namespace.",
        out);
  }
  if (target.is_shared && act.kind != Act::Kind::Demote)
    print_line("Pods without an application ID share it, if they have one namespace, user and queue.", out);
}

}  // namespace

std::string confirmation_of(Act::Kind kind, const std::string& application, const std::string& held_queue) {
  if (!held_queue.empty()) {
    return fmt::format("{} has no hold of its own now, but is still held: the queue {} has the property queue.held.",
                       application, held_queue);
  }
  constexpr auto states =
      std::to_array<std::string_view>({"held", "released", "cancelled", "promoted", "no longer promoted"});
  return fmt::format("{} is {}.", application, states.at(static_cast<std::size_t>(kind)));
}

void act_in_cluster(const Cluster& cluster, const ActOrder& order, Time now, std::ostream& out) try {
  const Target target = find_target(cluster, order.application);
  const Act act{order.kind, caller_of(cluster), now};
  if (act.kind == Act::Kind::Cancel) {
    cancel(cluster, target, act, order, out);
  } else if (act.kind == Act::Kind::Release) {
    release(cluster, target, act, out);
  } else {
    act_on(cluster, target, act, out);
  }
} catch (const kube::Malformed& error) {
  throw Failure(fmt::format("The kubeconfig's server does not answer as Kubernetes does: {}.", error.what()));
}

}  // namespace troupe::client
