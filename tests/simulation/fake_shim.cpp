#include "tests/simulation/fake_shim.hpp"

#include <fmt/format.h>

#include "runtime/grpc/codec/encoder.hpp"
#include "runtime/health/audit.hpp"
#include "runtime/wording/sentences.hpp"
#include "tests/simulation/invariants.hpp"
#include "tests/simulation/progress.hpp"
#include "tests/simulation/queue_trees.hpp"
#include "tests/simulation/true_reasons.hpp"

namespace troupe::simulation {
namespace {

// Far more than a few steps can need, so going past it means a loop.
constexpr std::size_t most_messages = 200'000;

void add_release(si::v1::AllocationRequest& request, const PodName& pod, si::v1::TerminationType type) {
  si::v1::AllocationRelease& release = *request.mutable_releases()->add_allocationstorelease();
  release.set_applicationid(pod.first);
  release.set_allocationkey(pod.second);
  release.set_terminationtype(type);
}

void add_node(si::v1::NodeRequest& request, const std::string& name, si::v1::NodeInfo::ActionFromRM action,
              const Resources& capacity) {
  si::v1::NodeInfo& node = *request.add_nodes();
  node.set_nodeid(name);
  node.set_action(action);
  encode(capacity, *node.mutable_schedulableresource());
}

// What a shim would find in its cluster after a crash.
void drop_what_is_uncertain(Ledger& ledger) {
  std::erase_if(ledger.jobs, [](const auto& entry) { return !entry.second.live || entry.second.unknown; });
  std::erase_if(ledger.pods, [&](const auto& entry) {
    const Pod& pod = entry.second;
    const bool invalid = !pod.size.any_positive() || pod.size.any_negative();
    const bool homeless = pod.allocated() && !ledger.nodes.contains(pod.node);
    return pod.going || pod.unknown || invalid || homeless || !ledger.jobs.contains(entry.first.first);
  });
}

}  // namespace

FakeShim::FakeShim(std::uint64_t seed, Coverage& coverage)
    : seed_(seed), coverage_(coverage), scheduler_(std::make_unique<VirtualScheduler>(seed, options_for_seed(seed))) {}

void FakeShim::play(const CaseStep& step) {
  VirtualCore& core = scheduler_->core();
  ++coverage_[step.verb];
  if (const auto request = request_of(step)) {
    send(*request);
  } else if (step.verb == "register" || step.verb == "reconfigure") {
    configure(step.block, step.verb == "register");
  } else if (step.verb == "confirm") {
    confirm();
  } else if (step.verb == "deliver") {
    core.run_some(std::stoul(step.words.at(0)));
  } else if (step.verb == "jump") {
    core.jump(seconds_of(step.words.at(0)));
    backfill_checker_.note_jump(seconds_of(step.words.at(0)));
  } else if (step.verb == "sleep") {
    settle();
    core.advance(seconds_of(step.words.at(0)));
  } else if (step.verb == "check") {
    check();
  } else if (step.verb == "restart") {
    restart(step.has("scheduler"));
  } else {
    throw std::invalid_argument("there is no step " + step.verb);
  }
  collect();
}

void FakeShim::play(const std::string& steps) {
  for (const CaseStep& step : parse_case(steps)) play(step);
}

void FakeShim::send(const WireRequest& request) {
  ledger_.now = scheduler_->core().now();
  ledger_.note_request(request);
  scheduler_->send(request);
}

void FakeShim::collect() {
  ledger_.now = scheduler_->core().now();
  for (const WireResponse& response : scheduler_->take_responses()) {
    ledger_.note_response(response);
    if (const auto* applications = std::get_if<si::v1::ApplicationResponse>(&response)) {
      for (const auto& update : applications->updated()) ++coverage_[update.state()];
    } else if (const auto* allocations = std::get_if<si::v1::AllocationResponse>(&response)) {
      coverage_["allocated"] += static_cast<std::uint64_t>(allocations->new__size());
      for (const auto& release : allocations->released())
        ++coverage_[release.message().substr(0, release.message().find(':'))];
    }
  }
}

void FakeShim::configure(const std::string& config, bool anew) {
  config_ = config;
  const std::string refusal = anew ? scheduler_->register_with(config) : scheduler_->reconfigure(config);
  if (!refusal.empty()) throw Violation("the configuration was refused: " + refusal);
  if (anew) ledger_ = {};
  ledger_.configure(*scheduler_->gateway().registration()->configuration);
}

void FakeShim::confirm() {
  si::v1::AllocationRequest request;
  for (const auto& [name, pod] : ledger_.pods) {
    if (pod.release && !pod.going) add_release(request, name, *pod.release);
  }
  send(request);
}

void FakeShim::settle() {
  if (scheduler_->core().run_some(most_messages)) throw Violation("the actors never come to rest");
  collect();
}

void FakeShim::check() {
  settle();
  // Removes the pods and jobs whose state crossed messages have left unknown.
  si::v1::AllocationRequest releases;
  si::v1::ApplicationRequest removals;
  for (const auto& [name, pod] : ledger_.pods) {
    if (pod.unknown) add_release(releases, name, si::v1::STOPPED_BY_RM);
  }
  for (const auto& [name, job] : ledger_.jobs) {
    if (job.unknown) removals.add_remove()->set_applicationid(name);
  }
  send(releases);
  send(removals);
  settle();
  ledger_.note_quiet();

  const PartitionView view = scheduler_->core().query(audit_query("default"));
  if (ledger_.has_partition != (view.config != nullptr)) throw Violation("the partition exists in one ledger only");
  Totals totals(ledger_, view);
  const Moment moment{ledger_, totals, totals_, view, scheduler_->core().now()};
  check_states(moment);
  event_replica_.read(scheduler_->core().events());
  if (ledger_.has_partition) {
    check_against_ledger(moment);
    event_replica_.compare(view);
    check_bounds(moment);
    coverage_["a gang was placed whole"] += check_whole_gangs(moment);
    check_waiting(moment);
  }
  check_actors(view);
  totals_ = std::move(totals);
  ledger_.start_window();
}

void FakeShim::check_waiting(const Moment& moment) {
  const std::vector<Explanation> explanations = explain_all(moment.view);
  const WaitingGangs gangs = waiting_gangs(moment, explanations);
  check_progress(moment, gangs);
  const BackfillChecker::Judged judged = backfill_checker_.check(moment, gangs);
  coverage_["an estimated start was kept"] += judged.estimates;
  coverage_["work was let by a gang"] += judged.grants;
  coverage_["room was lent"] += judged.loans;
  for (const Explanation& explanation : explanations) {
    check_reasons(moment, explanation);
    for (const SharedReason& each : explanation.reasons) {
      const Reason& reason = *each.reason;
      ++coverage_[std::string(name_of(reason.code))];
      if (reason.is_quota() && !flavor_name(name_of(*reason.gap->resource)).empty()) ++coverage_["a flavor's quota"];
    }
  }
}

std::vector<Explanation> FakeShim::explain_all(const PartitionView& view) {
  Query query{.partition = "default"};
  for (const ApplicationViewPtr& application : view.applications) query.explain.push_back(application->spec->name);
  return scheduler_->core().query(std::move(query)).explanations;
}

void FakeShim::check_actors(const PartitionView& view) {
  // The link, the shim's end of it, one partition with its fleet and, if that is the other one, its root.
  const std::size_t wanted = (view.config ? 4 : 5) + view.queues.size() + view.nodes.size() + view.applications.size();
  const std::size_t live = scheduler_->core().live_actors();
  if (live != wanted) throw Violation(fmt::format("{} actors live, where {} are needed", live, wanted));
}

void FakeShim::restart(bool scheduler_too) {
  Ledger before = std::move(ledger_);
  drop_what_is_uncertain(before);
  if (scheduler_too) {
    ++seed_;
    scheduler_ = std::make_unique<VirtualScheduler>(seed_, options_for_seed(seed_));
  }
  configure(std::string(config_), true);
  load(before);
}

void FakeShim::load(const Ledger& before) {
  si::v1::NodeRequest drained;
  si::v1::NodeRequest opened;
  si::v1::ApplicationRequest applications;
  si::v1::AllocationRequest running;
  si::v1::AllocationRequest waiting;
  for (const auto& [name, machine] : before.nodes) {
    add_node(drained, name, si::v1::NodeInfo::CREATE_DRAIN, machine.capacity);
    if (!machine.rack.empty()) (*drained.mutable_nodes()->rbegin()->mutable_attributes())["rack"] = machine.rack;
    if (!machine.drained) add_node(opened, name, si::v1::NodeInfo::DRAIN_TO_SCHEDULABLE, {});
    for (const auto& [key, size] : machine.foreign) {
      si::v1::Allocation& foreign = *running.add_allocations();
      foreign.set_allocationkey(key);
      foreign.set_nodeid(name);
      (*foreign.mutable_allocationtags())["foreign"] = "default";
      encode(size, *foreign.mutable_resourceperalloc());
    }
  }
  for (const auto& [name, job] : before.jobs) {
    (*(*applications.add_new_() = job.request).mutable_tags())["application.create.force"] = "true";
  }
  for (const auto& [name, pod] : before.pods)
    (*(pod.allocated() ? running : waiting).add_allocations() = pod.sent).set_nodeid(pod.node);

  send(drained);
  send(applications);
  send(running);
  check();
  for (const auto& [name, pod] : before.pods) {
    if (at_or_empty(ledger_.pods, name).node != pod.node)
      throw Violation(name.second + " was not taken back after a restart");
  }
  send(waiting);
  send(opened);
  check();
  const auto live =
      std::count_if(ledger_.jobs.begin(), ledger_.jobs.end(), [](const auto& each) { return each.second.live; });
  if (ledger_.pods.size() != before.pods.size() || live != std::ssize(before.jobs))
    throw Violation("a restart has lost something");
}

void FakeShim::finish() {
  check();
  let_everything_run();
  let_everything_end();
}

void FakeShim::let_everything_run() {
  configure(open_tree(), false);
  play(
      "node n{1..4} memory:999,vcore:999,gpu:999\nresize n{1..4} memory:999,vcore:999,gpu:999\nundrain n{1..4}\ncheck");
  // A placeholder that is placed only now needs one timeout, and what it held back may bring another.
  for (int turn = 0; turn < 3; ++turn) play("confirm\nsleep 8\ncheck\nconfirm\ncheck");
  for (const auto& [name, pod] : ledger_.pods) {
    if (pod.is_placeholder() && pod.allocated())
      throw Violation(name.second + " is a placeholder that never times out");
  }
}

void FakeShim::let_everything_end() {
  si::v1::AllocationRequest releases;
  for (const auto& [name, pod] : ledger_.pods) add_release(releases, name, si::v1::STOPPED_BY_RM);
  send(releases);
  play("sleep 1\ncheck");
  si::v1::ApplicationRequest removals;
  for (const auto& [name, job] : ledger_.jobs) {
    if (job.live && job.state == "Completing") throw Violation(name + " never completes");
    if (job.live) removals.add_remove()->set_applicationid(name);  // check_states has seen that it may wait for ever
  }
  send(removals);
  play("remove-node n{1..4}\nsleep 10\ncheck");
  for (const QueueOfferPtr& queue : scheduler_->core().query({.partition = "default", .queues = true}).queues) {
    const QueueSettings& settings = *queue->settings;
    if (settings.dynamic() || settings.draining) throw Violation(settings.path + " is unused, and was never removed");
  }
}

}  // namespace troupe::simulation
