#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <absl/container/node_hash_map.h>

#include "actors/partition/directory.hpp"
#include "actors/partition/planning/application_draft.hpp"
#include "actors/partition/planning/occupancy.hpp"
#include "actors/partition/planning/plan.hpp"

namespace troupe {

// A plan in the making. Each decision is charged here as it is taken, so the next one sees its result and a batch
// comes out as one decision at a time would.
class Draft {
 public:
  Draft(Directory& directory, Occupancy& occupancy, Time now)
      : directory_(directory), occupancy_(occupancy), now_(now) {}

  Time now() const { return now_; }
  Directory& directory() const { return directory_; }
  Journal& journal() { return directory_.journal; }
  NodeIndex& nodes() { return directory_.nodes; }
  NodeFilter filter_for(const Ask& ask) { return directory_.neighbourhood.filter_for(ask); }
  Occupancy& occupancy() { return occupancy_; }
  QueueDraft& root() { return queue(directory_.queues.root().id); }
  QueueDraft& queue(QueueId id);
  ApplicationDraft application(const RankedApplication& listed, QueueDraft& leaf);

  void grant(ApplicationDraft& application, const WaitingAsk& waiting, NodeSlot node);
  // Takes room for a held ask; its queue pays for the placeholder already.
  void relocate(ApplicationDraft& application, const AskPtr& ask, NodeSlot node);
  // The held ask takes the room of the placeholder, which was set aside for it.
  void replace(ApplicationDraft& application, const AskPtr& ask, const IdlePlaceholder& placeholder);
  // Moves the ask's reservation if it has one. With victims, the ask counts against its guarantee while it waits.
  void reserve(ApplicationDraft& application, const WaitingAsk& waiting, NodeSlot node,
               const std::vector<Candidate*>& victims = {}, std::string_view why = {});
  void end_reservation(const AskPtr& ask, NodeSlot node);
  // Ends the reservation that keeps the ask off the node, if there is one.
  void open_to(const Ask& ask, NodeSlot node);
  void evict(Candidate& victim, std::string_view why, AskPtr preemptor = nullptr);
  // Charges a victim to its queues and disruption budgets, or with -1 takes that back.
  void count_eviction(const Ask& victim, int sign);
  void count_evictions(std::span<Candidate* const> victims, int sign) {
    for (const Candidate* victim : victims) count_eviction(*victim->ask, sign);
  }
  bool breaks_a_budget(const Ask& victim) const { return directory_.disruption_budgets.would_break(victim); }
  // Offers the candidates in order until `wants_more` is false, but last those that would break a disruption budget.
  template <class Iterator, class WantsMore>
  void offer_victims(Iterator next, const Iterator& end, const WantsMore& wants_more) const {
    std::vector<Candidate*> guarded;
    for (; next != end; ++next) {
      Candidate* candidate = address_of(*next);
      if (breaks_a_budget(*candidate->ask)) {
        guarded.push_back(candidate);
      } else if (!wants_more(*candidate)) {
        return;
      }
    }
    for (Candidate* candidate : guarded) {
      if (!wants_more(*candidate)) return;
    }
  }
  void tell(const ApplicationDraft& application, ApplicationEvent event) {
    tell(application.entry(), std::move(event));
  }
  void tell(const ApplicationEntry& application, ApplicationEvent event);
  void note_quota_enforced(QueueId queue) { plan_.quotas_enforced.push_back(queue); }

  // What was passed over may deserve another look, so no later ask may go first: this plan ends, and the next starts
  // from the top.
  void stop() { stopped_ = true; }
  void stop_for_occupants() { stopped_ = plan_.wants_occupants = true; }
  // Whether every node's occupant list is fresh. If not, this plan stops for them.
  bool has_occupants() {
    if (!occupancy_.all_fresh()) stop_for_occupants();
    return occupancy_.all_fresh();
  }
  bool stopped() const { return stopped_ || plan_.full(); }
  bool decided() const { return plan_.decided(); }
  std::size_t grants() const { return grants_; }
  // Whether a reservation has ended.
  bool opened_a_node() const { return opened_a_node_; }

  // The ask being considered may fare differently from `time` on.
  void retry_at(Time time) { retry_ = std::min(retry_, time); }
  // Whether `time` has come; if not, the ask is retried when it does.
  bool has_come(Time time) {
    if (time > now_) retry_at(time);
    return time <= now_;
  }
  Time take_retry() { return std::exchange(retry_, never); }

  Plan finish(Time deadline);

 private:
  static Candidate* address_of(Candidate& candidate) { return &candidate; }
  static Candidate* address_of(Candidate* candidate) { return candidate; }
  void commit(const AskPtr& ask, NodeSlot node, Occupant::Stage stage);
  void settle_in(NodeSlot node, Resident resident);
  void open(NodeSlot node, AskId ask);
  void tell_owner(const Ask& ask, ApplicationEvent event);

  Directory& directory_;
  Occupancy& occupancy_;
  Time now_;
  absl::node_hash_map<QueueId, QueueDraft> queues_;
  absl::node_hash_map<const Allowance*, AllowanceDraft> allowances_;
  Plan plan_;
  Time retry_ = never;
  std::size_t grants_ = 0;
  bool stopped_ = false;
  bool opened_a_node_ = false;
};

}  // namespace troupe
