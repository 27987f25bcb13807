#include "actors/planner/preemption/notice_review.hpp"

#include <algorithm>
#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "actors/planner/model/devices/device_filter.hpp"
#include "actors/planner/preemption/claim.hpp"
#include "actors/planner/preemption/evictions.hpp"
#include "messages/placed_ask.hpp"

namespace troupe {
namespace {

// A new notice stands this long, so that none can be given and called off in a tight loop.
constexpr Duration shortest_notice = std::chrono::seconds(1);
// After a restart, the preemptors get this long to reserve the room of their victims again.
constexpr Duration time_to_reserve_again = std::chrono::seconds(5);
constexpr std::size_t notices_in_every_plan = 64;
constexpr Duration pause_between_large_reviews = std::chrono::milliseconds(100);

using NoticedList = std::vector<const NoticedAllocation*>;

Time may_be_called_off_from(const Eviction& eviction) {
  return later(eviction.decided, eviction.restored ? time_to_reserve_again : shortest_notice);
}

bool holds_a_type(const Ask& ask, const auto& is_short) {
  return std::any_of(ask.charge().begin(), ask.charge().end(),
                     [&](const Resources::Entry& held) { return held.amount() > 0 && is_short(held.type()); });
}

// Who counts on the room and the quota of the allocations under notice, once those that are spared stay.
class NoticeNeeds {
 public:
  explicit NoticeNeeds(Draft& draft) : draft_(draft) {}

  // Counts the allocation as staying (`sign` 1), or as leaving again (-1).
  void spare(const NoticedAllocation& victim, int sign) {
    const Ask& ask = *victim.ask;
    on_node_[victim.node->slot].add(ask.size(), sign);
    for (const QueueDraft* queue = &draft_.queue(ask.queue); queue != nullptr; queue = queue->parent()) {
      in_queue_[queue].add(ask.charge(), sign);
    }
    if (sign > 0) {
      spared_.insert(ask.id);
    } else {
      spared_.erase(ask.id);
    }
  }

  // Spares the allocation, unless that would leave somebody short.
  bool try_to_spare(const NoticedAllocation& victim) {
    spare(victim, 1);
    const AskPtr* heir = ask_short_of_room(victim);
    if (heir == nullptr) heir = ask_kept_off(victim);
    if (heir == nullptr) heir = ask_short_of_shared_devices(victim);
    if (heir == nullptr && !is_a_queue_short(victim)) return true;
    if (heir != nullptr) heirs_[victim.ask->id] = *heir;
    spare(victim, -1);
    return false;
  }

  // An ask that was found to need the victim off its node. Null if there is none.
  AskPtr heir_of(const NoticedAllocation& victim) const {
    const auto found = heirs_.find(victim.ask->id);
    return found == heirs_.end() ? nullptr : found->second;
  }

 private:
  // A notice from before a restart does not say for whom it was given.
  bool is_its_preemptor(const Ask& ask, const NoticedAllocation& victim) {
    const AskPtr& preemptor = victim.eviction->preemptor;
    return (preemptor ? preemptor->owner == ask.owner : victim.eviction->restored) &&
           may_count_on(ask, *victim.ask, draft_);
  }

  const AskPtr* ask_short_of_room(const NoticedAllocation& victim) {
    const NodeRoom& room = draft_.nodes()[victim.node->slot].room;
    Resources to_come = room.free + room.leaving - on_node_[victim.node->slot];
    const AskPtr* own = nullptr;  // without its victim, it would take the room of a later ask
    for (const Reservation& each : room.reservations) {
      if (!each.awaits_victims && !(each.is_firm() && each.ask->size().fits_in(to_come))) continue;
      to_come -= each.ask->size();
      const auto is_short = [&](ResourceType type) { return each.ask->size()[type] > 0 && to_come[type] < 0; };
      if (!each.awaits_victims) continue;
      if (is_its_preemptor(*each.ask, victim)) own = &each.ask;
      if (!holds_a_type(*victim.ask, is_short)) continue;
      if (may_count_on(*each.ask, *victim.ask, draft_)) return &each.ask;
      if (own != nullptr) return own;
    }
    return nullptr;
  }

  // An ask whose port, peers or volumes rule out the node while the victim is there.
  const AskPtr* ask_kept_off(const NoticedAllocation& victim) {
    if (!victim.ask->traits) return nullptr;
    const NodeSlot node = victim.node->slot;
    std::vector<AskId> gone;
    for (const auto& each : draft_.model().constraints[node].allocations) {
      if (each->leaving && !spared_.contains(each->ask)) gone.push_back(each->ask);
    }
    for (const Reservation& each : draft_.nodes()[node].room.reservations) {
      if (each.awaits_victims && may_count_on(*each.ask, *victim.ask, draft_) &&
          draft_.filter_for(*each.ask).first_unmet(node, {.asks = gone}))
        return &each.ask;
    }
    return nullptr;
  }

  // An ask on any node that needs the victim's devices in a shared pool.
  const AskPtr* ask_short_of_shared_devices(const NoticedAllocation& victim) {
    if (!victim.ask->traits || !victim.ask->traits->claims || !draft_.model().constraints.devices().has_shared_pools())
      return nullptr;
    const Trial trial(draft_);
    const AskPtr* found = nullptr;
    for (const NodeSlot node : draft_.nodes().firmly_reserved()) {
      for (const Reservation& each : draft_.nodes()[node].room.reservations) {
        if (found != nullptr || !each.awaits_victims || !needs_devices(*each.ask)) continue;
        const NodeFilter filter = draft_.filter_for(*each.ask);
        std::vector<AskId> gone;
        for (const IndexedAllocation* holder : filter.devices()->holders_in_the_way(node, {})) {
          if (holder->leaving && !spared_.contains(holder->ask)) gone.push_back(holder->ask);
        }
        if (filter.first_unmet(node, {.asks = gone}) == NodeRule::DevicesHeld &&
            may_count_on(*each.ask, *victim.ask, draft_))
          found = &each.ask;
        draft_.suppose_placed(*each.ask, node, {.asks = gone});
      }
    }
    return found;
  }

  // The root's maximum is the nodes' room, which is judged node by node.
  bool is_a_queue_short(const NoticedAllocation& victim) {
    for (const QueueDraft* queue = &draft_.queue(victim.ask->queue); queue->parent() != nullptr;
         queue = queue->parent()) {
      const QueueOffer& offer = queue->offer();
      const bool enforced =
          victim.eviction->for_quota && offer.settings->quota_preemption && queue->policy().quota_preemption_delay;
      const auto is_short = [&](ResourceType type) {
        const std::optional<Amount> most = queue->max().find(type);
        const Amount awaited = offer.resources.awaiting[type];
        const Amount staying = offer.resources.allocated[type] - offer.resources.leaving[type] + in_queue_[queue][type];
        return most && (enforced || awaited > 0) && staying + awaited > *most;
      };
      if (holds_a_type(*victim.ask, is_short) && (enforced || any_counts_on(victim, *queue))) return true;
    }
    return false;
  }

  // Whether an ask below the queue awaits victims, and may have this one.
  bool any_counts_on(const NoticedAllocation& victim, const QueueDraft& queue) {
    return std::ranges::any_of(draft_.nodes().firmly_reserved(), [&](NodeSlot node) {
      return std::ranges::any_of(draft_.nodes()[node].room.reservations, [&](const Reservation& each) {
        return each.awaits_victims && draft_.queue(each.ask->queue).is_at_or_below(queue) &&
               may_count_on(*each.ask, *victim.ask, draft_);
      });
    });
  }

  Draft& draft_;
  absl::flat_hash_map<NodeSlot, Resources> on_node_;  // what is spared
  absl::flat_hash_map<const QueueDraft*, Resources> in_queue_;
  absl::flat_hash_set<AskId> spared_;
  absl::flat_hash_map<AskId, AskPtr> heirs_;
};

class NoticeReview {
 public:
  explicit NoticeReview(Draft& draft) : draft_(draft), needs_(draft) {}

  void review(const ApplicationOffer& offer) {
    NoticedList members;
    for (const NoticedAllocation& victim : offer.noticed) {
      if (is_indivisible_member(*victim.ask, offer)) {
        members.push_back(&victim);
      } else if (needs_.try_to_spare(victim)) {
        call_off({&victim});
      } else {
        keep(victim);
      }
    }
    if (!members.empty()) review_gang(*offer.gang.life, members);
  }

  Time next() const { return next_; }

 private:
  static bool is_indivisible_member(const Ask& ask, const ApplicationOffer& offer) {
    const auto& life = offer.gang.life;
    return life && life->rules->indivisible && !ask.outside_gang && life->rules->minimum.counts(ask.task_group);
  }

  // Some members may stay while others go only if those that stay make up the minimum.
  void review_gang(const GangOffer& gang, const NoticedList& members) {
    NoticedList spared;
    NoticedList needed;
    Headcount staying = gang.present;
    for (const NoticedAllocation* member : members) {
      const bool stays = needs_.try_to_spare(*member);
      (stays ? spared : needed).push_back(member);
      if (stays) staying.add(member->ask->task_group, 1);
    }
    if (needed.empty() || gang.rules->minimum.lack_with(staying).empty()) {
      call_off(spared);
    } else {
      for (const NoticedAllocation* member : spared) needs_.spare(*member, -1);
      needed = members;
    }
    for (const NoticedAllocation* member : needed) keep(*member);
  }

  // Calls them off together, once each of them may be.
  void call_off(const NoticedList& victims) {
    Time from{};
    for (const NoticedAllocation* victim : victims) from = std::max(from, may_be_called_off_from(*victim->eviction));
    if (!has_come(from)) return;
    for (const NoticedAllocation* victim : victims)
      draft_.tell(victim->ask->owner, to_application::CallOff{victim->ask});
  }

  void keep(const NoticedAllocation& victim) {
    if (!has_come(victim.eviction->due)) return;
    draft_.tell(victim.ask->owner, to_application::Evict{.ask = victim.ask, .eviction = final_eviction(victim)});
  }

  // If the ask for which the notice was given no longer waits, the victim is told who gets its room instead.
  EvictionPtr final_eviction(const NoticedAllocation& victim) const {
    const ClusterModel& model = draft_.model();
    const AskPtr& first = victim.eviction->preemptor;
    const AskPtr heir = needs_.heir_of(victim);
    if (!first || !heir) return victim.eviction;
    const ApplicationEntry* owner = model.applications.find(first->owner);
    if (owner != nullptr && !owner->offer->resources.awaiting.empty()) return victim.eviction;
    return eviction_for({victim.ask, "another ask has come to count on its room", heir}, model, draft_.now());
  }

  bool has_come(Time time) {
    if (time > draft_.now()) next_ = std::min(next_, time);
    return time <= draft_.now();
  }

  Draft& draft_;
  NoticeNeeds needs_;
  Time next_ = never;
};

}  // namespace

Time review_notices(Draft& draft, Time& not_before) {
  const ApplicationIndex& applications = draft.model().applications;
  if (applications.under_notice().empty()) return never;
  if (draft.now() < not_before) return not_before;
  NoticeReview review(draft);
  std::size_t notices = 0;
  for (const ApplicationId id : applications.under_notice()) {
    const ApplicationOffer& offer = *applications.at(id).offer;
    review.review(offer);
    notices += offer.noticed.size();
  }
  if (notices > notices_in_every_plan) not_before = draft.now() + pause_between_large_reviews;
  return review.next();
}

}  // namespace troupe
