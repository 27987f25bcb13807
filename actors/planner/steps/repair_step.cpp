#include "actors/planner/steps/repair_step.hpp"

#include <algorithm>
#include <deque>
#include <tuple>

#include "actors/planner/gangs/whole_gang.hpp"
#include "actors/planner/preemption/required_node.hpp"
#include "actors/planner/steps/swap_step.hpp"
#include "actors/planner/walk/choose_node.hpp"

namespace troupe {
namespace {

constexpr Duration required_room_recheck = std::chrono::seconds(1);

// Repairs one gang that has started.
class Repair {
 public:
  Repair(Draft& draft, ApplicationDraft& application)
      : draft_(draft), application_(application), gang_(*application.offer().gang.life) {
    for (const Vacancy& vacancy : gang_.vacancies) vacancies_.push_back(&vacancy);
  }

  void run() {
    std::vector<const WaitingAsk*> rest;
    const bool holds_room =
        std::ranges::any_of(gang_.vacancies, [](const Vacancy& each) { return each.node != nullptr; });
    for (const WaitingAsk& member : gang_.members) {
      if (!holds_room || !place_in_vacancy(member)) rest.push_back(&member);
    }
    for (const WaitingAsk* member : rest) place_elsewhere(*member);
    for (const Vacancy* vacancy : vacancies_) find_room_for(*vacancy);
    // Room that this plan frees shows only in the next, so only a plan that changes nothing can tell that none is left.
    if (!rest.empty() && !draft_.decided() && !draft_.stopped() && should_give_up())
      draft_.give_up_repair(application_);
  }

 private:
  // `held` is the ask's size if it awaits victims.
  bool has_quota(const Ask& ask, const Vacancy* vacancy, const Resources& held = {}) const {
    if (vacancy == nullptr || !vacancy->holds_quota)
      return application_.fits_quotas(ask.vacancy ? ask.charge() : ask.size(), held);
    const Resources more = (ask.size() - vacancy->ask->size()).positive();
    return more.empty() || application_.fits_quotas(more, held.empty() ? held : more);
  }

  // What a vacancy holds is not held a second time for an ask that awaits victims.
  FlavorQuota flavor_quota(const Vacancy* vacancy, const Resources& held = {}) const {
    if (vacancy == nullptr || !vacancy->holds_quota) return FlavorQuota(application_, held);
    FlavorQuota quota(application_, (held - vacancy->ask->charge()).positive());
    quota.give_back(vacancy->ask->charge());
    return quota;
  }

  bool can_use(const Ask& ask, const NodeFilter& filter, const Vacancy& vacancy) const {
    if (!vacancy.node || !has_quota(ask, &vacancy)) return false;
    if (const FlavorQuota flavors = flavor_quota(&vacancy);
        !flavors.limits_nothing() &&
        flavors.filter_for(ask, draft_).first_unmet(vacancy.node->slot) == NodeRule::Flavor)
      return false;
    const NodeRoom& room = draft_.nodes()[vacancy.node->slot].room;
    if (ask.required_node.empty() ? room.drained : ask.required_node != vacancy.node->name) return false;
    const Resources more = (ask.size() - vacancy.ask->size()).positive();
    // Other schedulers do not see a vacancy, so one of their pods may have taken its room.
    const bool fits = ask.size().fits_in(room.free + vacancy.ask->size()) && (more.empty() || room.open_to(ask));
    return fits && ask.size().fits_in(room.capacity) && filter.passes(vacancy.node->slot);
  }

  // Takes the vacancy that `accepts` off the list, if there is one: of the ask's size if possible.
  const Vacancy* take_vacancy(const Ask& ask, absl::FunctionRef<bool(const Vacancy&)> accepts) {
    auto found = std::ranges::find_if(
        vacancies_, [&](const Vacancy* each) { return each->ask->size() == ask.size() && accepts(*each); });
    if (found == vacancies_.end()) found = std::ranges::find_if(vacancies_, [&](auto* each) { return accepts(*each); });
    if (found == vacancies_.end()) return nullptr;
    const Vacancy* vacancy = *found;
    vacancies_.erase(found);
    return vacancy;
  }

  bool may_take(const Ask& ask, const Vacancy& vacancy) const {
    return ask.task_group == vacancy.ask->task_group || gang_.rules->minimum.by_group[vacancy.ask->task_group] == 0;
  }

  bool place_in_vacancy(const WaitingAsk& member) {
    const Ask& ask = *member.ask;
    const NodeFilter filter = draft_.filter_for(ask);
    const Vacancy* vacancy =
        take_vacancy(ask, [&](const Vacancy& each) { return may_take(ask, each) && can_use(ask, filter, each); });
    if (vacancy != nullptr) draft_.fill(application_, member, *vacancy);
    return vacancy != nullptr;
  }

  void place_elsewhere(const WaitingAsk& member) {
    const Ask& ask = *member.ask;
    const Vacancy* vacancy = take_vacancy(ask, [&](const Vacancy& each) { return may_take(ask, each); });
    if (ask.parked) return;
    if (const std::optional<NodeSlot> node =
            has_quota(ask, vacancy, held_for(member)) ? node_for(member, vacancy) : std::nullopt) {
      draft_.open_to(ask, *node);
      draft_.grant(application_, member, *node);
      if (vacancy != nullptr) draft_.tell(application_.id(), to_application::EndVacancy{vacancy->ask->id});
    } else if (vacancy != nullptr && !awaits_devices(ask, *vacancy) &&
               (vacancy->node || (!vacancy->holds_quota && has_quota(*vacancy->ask, nullptr)))) {
      draft_.move(application_, *vacancy, std::nullopt);  // its room is of no use to the replacement
    }
  }

  // The lost member's claim holds its devices for a moment after it has gone.
  bool awaits_devices(const Ask& ask, const Vacancy& vacancy) {
    return vacancy.node && draft_.filter_for(ask).awaits_devices(vacancy.node->slot);
  }

  std::optional<NodeSlot> node_for(const WaitingAsk& member, const Vacancy* vacancy) {
    const Ask& ask = *member.ask;
    const NodeFilter filter = flavor_quota(vacancy, held_for(member)).filter_for(ask, draft_);
    const NodeRef& own = member.reservation.node;
    if (own && draft_.nodes()[own->slot].room.has_room_for(ask) && filter.passes(own->slot)) return own->slot;
    std::optional<NodeSlot> node = choose_node(draft_, ask, filter);
    if (node && ask.required_node.empty() && !leaves_required_room(ask, *node)) {
      node = choose_node(draft_, ask, filter, [&](NodeSlot other) { return leaves_required_room(ask, other); });
      if (!node) draft_.retry_at(draft_.now() + required_room_recheck);
    }
    if (!node && ask.required_node.empty()) node = draft_.nodes().first_reserved_with_room(ask.shape, filter);
    if (!node) filter.await();
    return node;
  }

  // An ask that requires the node would evict the replacement, and with it the whole gang.
  bool leaves_required_room(const Ask& ask, NodeSlot node) {
    if (!required_room_) required_room_ = room_required_before(ask.priority, draft_);
    const auto required = required_room_->find(node);
    return required == required_room_->end() || (ask.size() + required->second).fits_in(draft_.nodes()[node].room.free);
  }

  void find_room_for(const Vacancy& vacancy) {
    if (vacancy.node || !has_quota(*vacancy.ask, &vacancy)) return;
    Ask like = *vacancy.model;
    like.id = vacancy.ask->id;
    like.required_node.clear();
    const std::optional<NodeSlot> node = choose_node(draft_, like, flavor_quota(&vacancy).filter_for(like, draft_));
    if (node || !vacancy.holds_quota) draft_.move(application_, vacancy, node);
  }

  bool should_give_up() {
    if (gang_.waiting_since == never) return false;
    const bool awaits_victims =
        std::ranges::any_of(gang_.members, [](const WaitingAsk& each) { return each.reservation.awaits_victims; });
    return draft_.has_come(later(gang_.waiting_since, application_.leaf().policy().repair_timeout)) &&
           !awaits_victims && may_evict_survivors(gang_, draft_.model().disruption_budgets);
  }

  Draft& draft_;
  ApplicationDraft& application_;
  const GangOffer& gang_;
  std::deque<const Vacancy*> vacancies_;  // those that no replacement has taken
  std::optional<RequiredRoom> required_room_;
};

// After a restart, the room of a gang that was starting is free. So gangs that have not started go first, then the one
// that was being bound last, and room is held for members still to come only after that.
bool is_more_urgent(const ApplicationEntry* left, const ApplicationEntry* right) {
  const auto rank = [](const ApplicationEntry* entry) {
    const GangOffer& gang = *entry->offer->gang.life;
    return std::tuple(gang.started(), gang.members.empty(), -unix_nanos(gang.last_recovered_start), entry->offer->since,
                      entry->id);
  };
  return rank(left) < rank(right);
}

}  // namespace

bool may_evict_survivors(const GangOffer& gang, const DisruptionBudgets& budgets) {
  const auto must_stay = [](const AskPtr& each) { return each->bare || (each->traits && each->traits->overdue); };
  return gang.waiting_since != never && std::ranges::none_of(gang.survivors, must_stay) &&
         budgets.allow_all(gang.survivors);
}

Time see_to_urgent_gangs(Draft& draft, GangMemory& memory) {
  std::vector<const ApplicationEntry*> due = memory.stuck_repairs.due(draft);
  Time deadline = memory.stuck_repairs.next_due();
  // A hold must not leave a gang started in part, so one that has started is still repaired.
  std::erase_if(due, [](const ApplicationEntry* each) {
    return each->suspended || (each->hold && !each->offer->gang.life->started());
  });
  std::ranges::sort(due, is_more_urgent);
  for (const ApplicationEntry* entry : due) {
    ApplicationDraft application = draft.application(*entry);
    const GangOffer::Phase phase = entry->offer->gang.life->phase;
    if (phase == GangOffer::Phase::Started) {
      Repair(draft, application).run();
    } else if (phase == GangOffer::Phase::Swapping) {
      swap_members(draft, application);
    } else if (application.may_run()) {
      place_whole_gang(application, *memory.waiting.of(application, draft), nullptr, draft);
    }
    const Time retry = draft.take_retry();
    deadline = std::min(deadline, retry);
    if (draft.stopped()) break;
    if (phase >= GangOffer::Phase::Swapping && !draft.decided()) memory.stuck_repairs.add(application, retry);
  }
  return deadline;
}

}  // namespace troupe
