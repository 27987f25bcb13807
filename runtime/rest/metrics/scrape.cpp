#include "runtime/rest/metrics/scrape.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "messages/duration_text.hpp"
#include "runtime/records/event_log.hpp"
#include "runtime/records/meters.hpp"
#include "runtime/rest/listing.hpp"
#include "runtime/rest/metrics/exposition.hpp"
#include "runtime/wording/sentences.hpp"

namespace troupe {
namespace {

constexpr std::size_t usage_ranges = 10;

std::string state_label(ApplicationState state) { return absl::AsciiStrToLower(std::string(name_of(state))); }

// The tenth of its capacity that a node uses. Ranges are open below and closed above. A node that is over 100% is in
// the last.
std::size_t usage_range_of(Amount allocated, Amount capacity) {
  const Amount range = (allocated * usage_ranges - 1) / capacity;
  return static_cast<std::size_t>(std::clamp<Amount>(range, 0, usage_ranges - 1));
}

// One scrape. The metrics have no partition label, so those of several partitions add up.
class Scrape {
 public:
  explicit Scrape(Core& core) : core_(core), counts_(core.meters().counts(core.now())) {}

  void add_process_wide(Time started, bool leads, bool config_refused) {
    out_.gauge("troupe_leader", "1 on the replica that schedules, 0 on a standby.").add({}, leads);
    out_.gauge("troupe_config_refused", "1 while the latest configuration is refused, else 0.").add({}, config_refused);
    add_counts();
    add_histograms();
    add_event_counts();
    add_process_metrics(out_, in_seconds(started.time_since_epoch()));
  }

  void add_history(const history::Status& status) {
    out_.gauge("troupe_history_failing", "1 while the history's store takes no writes, else 0.")
        .add({}, !status.error.empty());
    out_.gauge("troupe_history_waiting", "Ended runs and pods that wait for the store.").add({}, status.waiting);
    out_.counter("troupe_history_lost_total", "Runs and pods that found the buffer full.").add({}, status.lost);
    Family& seconds = out_.counter("troupe_resource_seconds_total", "What a leaf queue has held, times for how long.");
    for (const auto& [path, totals] : counts_.seconds_by_queue) {
      for (const auto& [type, total] : totals) seconds.add({{"queue", path}, {"resource", name_of(type)}}, total);
    }
  }

  void add_partition(const std::string& name) {
    const PartitionView view = core_.query({.partition = name,
                                            .nodes = {true},
                                            .waiting = true,
                                            .application_summaries = true,
                                            .queues = true,
                                            .queue_states = true});
    for (const QueueOfferPtr& queue : view.queues) {
      add_queue_resources(*queue, queue == view.queues.front() ? view.capacity : queue->quota.max);
      add_queue_applications(*queue, view);
    }
    add_nodes(view.nodes);
    add_waiting(view);
    add_degraded_gangs(view);
  }

  std::string text() && { return std::move(out_).text(); }

 private:
  using Kind = EventRecord::Kind;
  using Family = Exposition::Family;

  Family& applications() {
    return out_.gauge("yunikorn_scheduler_application_total", "Applications by state; the ended ones only grow.");
  }
  Family& nodes() { return out_.gauge("yunikorn_scheduler_node", "Nodes by state; the gone and refused only grow."); }

  void add_counts() {
    const EventRecordCounts& ever = counts_.event_records;
    const RefusalCounts refusals = core_.refusals();
    Family& submissions = out_.counter("yunikorn_scheduler_application_submission_total", "Submitted applications.");
    submissions.add({{"result", "new"}}, ever[Kind::Joined]);
    submissions.add({{"result", "accepted"}}, ever[Kind::Accepted]);
    submissions.add({{"result", "rejected"}}, counts_.rejected_applications);
    for (const char* state : {"running", "completing", "failing", "resuming"})
      applications().add({{"state", state}}, 0);
    applications().add({{"state", "completed"}}, ever[Kind::Completed]);
    applications().add({{"state", "failed"}}, ever[Kind::Failed]);
    Family& attempts = out_.counter("yunikorn_scheduler_container_allocation_attempt_total",
                                    "Allocations, releases and rejections sent to the resource manager.");
    attempts.add({{"state", "allocated"}}, ever[Kind::Allocated]);
    attempts.add({{"state", "released"}}, counts_.releases_sent);
    for (const char* state : {"rejected", "error"}) attempts.add({{"state", state}}, refusals.asks);
    for (const char* state : {"active", "draining"}) nodes().add({{"state", state}}, 0);
    nodes().add({{"state", "decommissioned"}}, ever[Kind::NodeRemoved]);
    nodes().add({{"state", "failed"}}, refusals.nodes_without_partition);
    out_.counter("troupe_rounds_total", "Rounds that have ended.").add({}, counts_.rounds);
    out_.counter("troupe_round_inputs_total", "Items of requests that rounds have applied.").add({}, counts_.inputs);
    out_.counter("troupe_round_decisions_total", "Decisions that plans have made.").add({}, counts_.decisions);
    out_.counter("troupe_round_serial_seconds_total", "Time for which the partitions' own actors have worked.")
        .add({}, in_seconds(counts_.serial_time));
    out_.counter("troupe_preemptions_total", "Allocations chosen as victims.")
        .add({}, ever[Kind::Victim] + ever[Kind::QuotaVictim]);
  }

  void add_histograms() {
    const Histograms& all = core_.meters().histograms();
    const prometheus::Histogram unobserved(Histograms::decades());
    const auto compatible = [&](const char* name, const char* help) -> Family& {
      return out_.histogram(fmt::format("yunikorn_scheduler_{}_milliseconds", name), help);
    };
    compatible("scheduling_latency", "Seconds for one plan.").add({}, all.plan);
    compatible("scheduling_cycle", "Seconds for one round of a partition.").add({}, all.cycle);
    compatible("trynode_latency", "Seconds to commit one plan.").add({}, all.commit);
    compatible("trypreemption_latency", "Seconds for one search for victims.").add({}, all.victim_search);
    compatible("trynode_evaluation", "Never observed: nodes come from an index.").add({}, unobserved);
    for (const char* level : {"app", "queue"}) {
      compatible("node_sorting_latency", "Never observed: lists stay sorted.").add({{"level", level}}, unobserved);
    }
    out_.histogram("troupe_round_duration_seconds", "One round of a partition.").add({}, all.round);
    out_.histogram("troupe_ask_wait_seconds", "From an ask's creation to its allocation.").add({}, all.ask_wait);
    out_.histogram("troupe_application_wait_seconds", "From an application's submission until it first runs.")
        .add({}, all.application_wait);
  }

  void add_event_counts() {
    const EventLog& log = core_.events();
    const std::uint64_t recorded = log.range().end;
    for (const std::string stage : {"created", "channeled", "processed", "stored"}) {
      out_.gauge("yunikorn_event_total_" + stage, "Events recorded.").add({}, recorded);
    }
    for (const std::string stage : {"not_channeled", "not_stored", "collected"}) {
      out_.gauge("yunikorn_event_total_" + stage, "Always 0: events pass through no such stage.").add({}, 0);
    }
    out_.gauge("troupe_event_streams", "Open event streams.").add({}, log.readers().size());
  }

  // Each value goes out twice: with the queue as a label, and in the name, where YuniKorn's dashboard looks for it.
  void add_queue_resources(const QueueOffer& queue, const Resources& max) {
    constexpr const char* help = "A queue's amounts.";
    const std::string& path = queue.settings->path;
    Family& labelled = out_.gauge("yunikorn_queue_resource", help);
    Family& named = out_.gauge("yunikorn_" + path + "_queue_resource", help);
    const auto add = [&](const char* state, const std::string& resource, auto value) {
      labelled.add({{"queue", path}, {"resource", resource}, {"state", state}}, value);
      named.add({{"resource", resource}, {"state", state}}, value);
    };
    for (const auto& each : max) add("max", name_of(each.type()), each.amount());
    for (const auto& each : queue.quota.guaranteed) add("guaranteed", name_of(each.type()), each.amount());
    // The totals drop a type that comes to zero, but a chart should show the zero.
    Resources types{{ResourceType::Vcore, 0}, {ResourceType::Memory, 0}};
    for (const Resources* more :
         {&max, &queue.quota.guaranteed, &queue.resources.allocated, &queue.resources.pending}) {
      for (const auto& each : *more) types.set(each.type(), 0);
    }
    for (const auto& each : types) {
      add("allocated", name_of(each.type()), queue.resources.allocated[each.type()]);
      add("pending", name_of(each.type()), queue.resources.pending[each.type()]);
      add("preempting", name_of(each.type()), queue.resources.preempting[each.type()]);
    }
    add("maxRunningApps", "apps", queue.quota.max_applications);
  }

  void add_queue_applications(const QueueOffer& queue, const PartitionView& view) {
    using enum ApplicationState;
    constexpr const char* help = "Applications in a queue by state; the ended ones only grow.";
    const std::string& path = queue.settings->path;
    const auto first = view.queue_states.lower_bound({queue.id, New});
    const bool has_live = first != view.queue_states.end() && first->first.first == queue.id;
    // The counts are removed once written, because they already cover this queue path in every partition.
    const auto counted = counts_.by_queue.extract(path);
    if (!queue.settings->leaf && !has_live && !counted) return;
    const EventRecordCounts ever = counted ? counted.mapped() : EventRecordCounts();
    Family& labelled = out_.gauge("yunikorn_queue_app", help);
    Family& named = out_.gauge("yunikorn_" + path + "_queue_app", help);
    for (const ApplicationState state :
         {New, Accepted, Running, Completing, Failing, Resuming, Completed, Failed, Rejected}) {
      const auto live = view.queue_states.find({queue.id, state});
      const std::uint64_t now = live == view.queue_states.end() ? 0 : live->second;
      const std::uint64_t count = is_live(state) ? now : ever[EventRecord::entering(state)];
      labelled.add({{"queue", path}, {"state", state_label(state)}}, count);
      named.add({{"state", state_label(state)}}, count);
      if (now > 0 && state != New && state != Accepted) applications().add({{"state", state_label(state)}}, now);
    }
    Family& containers = out_.counter("yunikorn_" + path + "_queue_container", "Allocations made and gone in a queue.");
    containers.add({{"state", "allocated"}}, ever[Kind::Allocated]);
    containers.add({{"state", "released"}}, ever.releases());
  }

  void add_nodes(const std::vector<NodeViewPtr>& views) {
    std::map<ResourceType, std::array<std::size_t, usage_ranges>> usage;
    std::size_t drained = 0;
    for (const NodeViewPtr& node : views) {
      if (node->room.drained) ++drained;
      for (const auto& each : node->room.capacity) {
        ++usage[each.type()].at(usage_range_of(node->allocated[each.type()], each.amount()));
      }
    }
    nodes().add({{"state", "active"}}, views.size());
    nodes().add({{"state", "draining"}}, drained);
    for (const auto& [type, counts] : usage) {
      Family& family = out_.gauge("yunikorn_scheduler_" + name_of(type) + "_node_usage_total",
                                  "Nodes by the share of a resource that is allocated.");
      for (std::size_t range = 0; range < usage_ranges; ++range) {
        const std::string label = range == 0 ? "[0,10%]" : fmt::format("({}0%,{}0%]", range, range + 1);
        family.add({{"range", label}}, counts.at(range));
      }
    }
  }

  void add_waiting(const PartitionView& view) {
    for (int number = 0; number <= static_cast<int>(Reason::Code::Next); ++number) {
      const auto code = static_cast<Reason::Code>(number);
      const auto found = view.waiting.find(code);
      const WaitingTotal total = found == view.waiting.end() ? WaitingTotal() : found->second;
      const Exposition::Label reason("reason", name_of(code));
      out_.gauge("troupe_waiting_asks", "Waiting asks by reason.").add({reason}, total.asks);
      out_.gauge("troupe_waiting_applications", "Applications that wait for a reason.")
          .add({reason}, total.applications);
    }
  }

  void add_degraded_gangs(const PartitionView& view) {
    const auto is_degraded = [](const ApplicationSummary& each) { return ApplicationRow(each).status == "degraded"; };
    out_.gauge("troupe_degraded_gangs", "Gangs that run below their minimum.")
        .add({}, static_cast<std::size_t>(std::ranges::count_if(view.application_summaries, is_degraded)));
  }

  Core& core_;
  Counts counts_;
  Exposition out_;
};

}  // namespace

std::string scrape(const Gateway& gateway, Time process_started, bool leads, const history::Status& history) {
  Scrape scrape(gateway.core());
  scrape.add_history(history);
  scrape.add_process_wide(process_started, leads, !gateway.refusals().empty());
  if (const auto registration = gateway.registration(); registration && leads) {
    for (const PartitionConfig& partition : registration->configuration->partitions)
      scrape.add_partition(partition.name);
  }
  return std::move(scrape).text();
}

}  // namespace troupe
