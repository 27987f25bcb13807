#include "actors/planner/steps/swap_step.hpp"

#include "actors/planner/draft/flavor_quota.hpp"
#include "actors/planner/walk/choose_node.hpp"

namespace troupe {
namespace {

bool swap_in_place(Draft& draft, ApplicationDraft& application, const AskPtr& member) {
  const Ask& ask = *member;
  if (!application.has_idle_placeholder(ask)) return false;
  const NodeFilter filter = draft.filter_for(ask);
  const IdlePlaceholder* placeholder = application.find_placeholder(ask, [&](const IdlePlaceholder& each) {
    const bool may_use_node =
        ask.required_node.empty() ? !draft.nodes()[each.node->slot].room.drained : ask.required_node == each.node->name;
    return may_use_node && (!ask.traits || !filter.first_unmet(each.node->slot, {.asks = {&each.ask->id, 1}}));
  });
  if (placeholder != nullptr) draft.replace(application, member, *placeholder);
  return placeholder != nullptr;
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

bool swap_all(Draft& draft, ApplicationDraft& application) {
  std::vector<AskPtr> moving;
  for (const WaitingAsk& member : application.offer().gang.life->members) {
    if (!swap_in_place(draft, application, member.ask)) moving.push_back(member.ask);
  }
  return std::ranges::all_of(moving, [&](const AskPtr& member) { return swap_elsewhere(draft, application, member); });
}

}  // namespace

void swap_members(Draft& draft, ApplicationDraft& application) {
  {
    Trial trial(draft);
    if (swap_all(draft, application)) {
      trial.keep();
      return;
    }
  }
  draft.tell(application.id(), to_application::SparePlaceholders{});
}

}  // namespace troupe
