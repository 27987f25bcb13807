#include "actors/planner/steps/relocation_step.hpp"

#include "actors/planner/draft/flavor_quota.hpp"
#include "actors/planner/steps/swap_step.hpp"
#include "actors/planner/walk/choose_node.hpp"

namespace troupe {

StepHandler::Verdict RelocationStep::consider(ApplicationDraft& application, const WaitingAsk& waiting) {
  const Ask& ask = *waiting.ask;
  if (!application.has_idle_placeholder(ask)) return Verdict::Passed;
  NodeFilter filter = draft_.filter_for(ask);
  if (const IdlePlaceholder* placeholder = placeholder_on_a_fit_node(application, ask, filter)) {
    draft_.replace(application, waiting.ask, *placeholder);
    return Verdict::Placed;
  }
  FlavorQuota::to_relocate(application, ask).restrict(filter, ask, draft_);
  const std::optional<NodeSlot> node = choose_node(draft_, ask, filter);
  if (!node) {
    filter.await();
    give_up_an_overfilling_placeholder(application, ask);
    return Verdict::Passed;
  }
  draft_.open_to(ask, *node);
  draft_.relocate(application, waiting.ask, *node);
  return Verdict::Placed;
}

// It is of no use where it is, and the gang's others on that node may fit without it.
void RelocationStep::give_up_an_overfilling_placeholder(ApplicationDraft& application, const Ask& ask) {
  if (!ask.traits || draft_.nodes().overcommit().empty()) return;
  const IdlePlaceholder* found = application.find_placeholder(ask, [&](const IdlePlaceholder& each) {
    const NodeRoom& room = draft_.nodes()[each.node->slot].room;
    return !fits_in_place_of(each, ask, room.free + room.leaving);
  });
  if (found == nullptr) return;
  draft_.tell(application.id(), to_application::SparePlaceholders{found->ask});
  draft_.stop();
}

const IdlePlaceholder* RelocationStep::placeholder_on_a_fit_node(ApplicationDraft& application, const Ask& ask,
                                                                 const NodeFilter& filter) {
  const Search search{ask.owner, ask.task_group, ask.required_node, ask.shape.get(), filter.kind(), filter.version()};
  if (!ask.traits || search == failed_) return nullptr;
  const IdlePlaceholder* found = application.find_placeholder(ask, [&](const IdlePlaceholder& each) {
    return (ask.required_node.empty() || ask.required_node == each.node->name) &&
           fits_in_place_of(each, ask, draft_.nodes()[each.node->slot].room.free) &&
           !filter.first_unmet(each.node->slot, {.asks = {&each.ask->id, 1}});
  });
  if (found == nullptr) failed_ = search;
  return found;
}

}  // namespace troupe
