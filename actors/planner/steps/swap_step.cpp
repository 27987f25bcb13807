#include "actors/planner/steps/swap_step.hpp"

#include "actors/planner/draft/flavor_quota.hpp"
#include "actors/planner/walk/choose_node.hpp"

namespace troupe {
namespace {

constexpr Duration swap_recheck = std::chrono::milliseconds(250);

enum class Swap : std::uint8_t { Done, Later, Never };

// It is Later if only a pod that is leaving keeps the member off a placeholder's node.
Swap swap_in_place(Draft& draft, ApplicationDraft& application, const AskPtr& member) {
  const Ask& ask = *member;
  if (!application.has_idle_placeholder(ask)) return Swap::Never;
  const NodeFilter filter = draft.filter_for(ask);
  bool has_room_later = false;
  const IdlePlaceholder* placeholder = application.find_placeholder(ask, [&](const IdlePlaceholder& each) {
    const NodeRoom& room = draft.nodes()[each.node->slot].room;
    const bool may_use_node = ask.required_node.empty() ? !room.drained : ask.required_node == each.node->name;
    if (!may_use_node || (ask.traits && filter.first_unmet(each.node->slot, {.asks = {&each.ask->id, 1}})))
      return false;
    if (fits_in_place_of(each, ask, room.free)) return true;
    has_room_later = has_room_later || fits_in_place_of(each, ask, room.free + room.leaving);
    return false;
  });
  if (placeholder == nullptr) return has_room_later ? Swap::Later : Swap::Never;
  draft.replace(application, member, *placeholder);
  return Swap::Done;
}

// A gang with a topology does not move single members, as it may do better in another domain.
bool swap_elsewhere(Draft& draft, ApplicationDraft& application, const AskPtr& member) {
  const Ask& ask = *member;
  if (application.offer().gang.has_topology || !application.has_idle_placeholder(ask)) return false;
  if (application.find_placeholder(ask, [](const IdlePlaceholder&) { return true; }) == nullptr) return false;
  const std::optional<NodeSlot> node =
      choose_node(draft, ask, FlavorQuota::to_relocate(application, ask).filter_for(ask, draft));
  if (!node) return false;
  draft.open_to(ask, *node);
  draft.relocate(application, member, *node);
  return true;
}

Swap swap_all(Draft& draft, ApplicationDraft& application) {
  std::vector<std::pair<AskPtr, Swap>> moving;
  for (const WaitingAsk& member : application.offer().gang.life->members) {
    if (const Swap swap = swap_in_place(draft, application, member.ask); swap != Swap::Done)
      moving.emplace_back(member.ask, swap);
  }
  Swap outcome = Swap::Done;
  for (const auto& [member, in_place] : moving) {
    if (outcome != Swap::Never && !swap_elsewhere(draft, application, member)) outcome = in_place;
  }
  return outcome;
}

}  // namespace

bool fits_in_place_of(const IdlePlaceholder& placeholder, const Ask& ask, const Resources& free) {
  return ask.size().fits_in(free + placeholder.ask->size());
}

void swap_members(Draft& draft, ApplicationDraft& application) {
  {
    Trial trial(draft);
    const Swap outcome = swap_all(draft, application);
    if (outcome == Swap::Done) trial.keep();
    if (outcome == Swap::Later) draft.retry_at(draft.now() + swap_recheck);
    if (outcome != Swap::Never) return;
  }
  draft.tell(application.id(), to_application::SparePlaceholders{});
}

}  // namespace troupe
