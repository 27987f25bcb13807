#include "actors/planner/explain/advisor.hpp"

#include "actors/planner/explain/gang_advice.hpp"
#include "actors/planner/explain/limit_diagnosis.hpp"
#include "actors/planner/explain/node_advice.hpp"
#include "actors/planner/gangs/gang.hpp"
#include "actors/planner/steps/tied_asks.hpp"

namespace troupe {
namespace {

// A held ask takes over the quota of the placeholder that it replaces.
bool is_held(const Ask& ask, const ApplicationOffer& offer) {
  return !ask.placeholder && std::any_of(offer.groups.begin(), offer.groups.end(),
                                         [&](const GroupOffer& group) { return group.name == ask.task_group; });
}

// On a node of another flavor than its placeholder's, a held ask needs that flavor's quota.
std::vector<Reason> limits_on_relocation(ApplicationDraft application, const Ask& ask, const ClusterModel& model,
                                         FlavorDemand& demand) {
  const FlavorQuota flavors = FlavorQuota::to_relocate(application, ask);
  const Resources lack = model.flavors.flavored_part(demand.charge_of(ask, flavors));
  return lack.within(flavors.left()) ? std::vector<Reason>() : binding_limits(application, lack, model);
}

// Moves a gang's placed placeholders from `used` to `asked`, as freeing them would not help the gang.
void count_as_asked(const Resources& placed, std::vector<Reason>& limits) {
  for (Reason& limit : limits) {
    if (!limit.gap->resource) continue;
    const Amount own = placed[*limit.gap->resource];
    limit.gap->used -= own;
    limit.gap->asked += own;
  }
}

}  // namespace

Advice advise(const ApplicationDraft& application, const Ask& ask, Draft& draft, FlavorDemand& demand) {
  const ApplicationOffer& offer = application.offer();
  const ClusterModel& model = draft.model();
  Advice advice{.is_for_gang = offer.gang.with_members() != nullptr ? application.is_in_whole_gang(ask)
                                                                    : ask.placeholder && offer.gang.declared};
  const Resources size = advice.is_for_gang ? gang_quota(offer) + demand.charge_of_gang(application)
                                            : demand.charge_of(ask, FlavorQuota(application));
  // If no flavor has quota for it, the advice is to raise that of some, and so it must be about their nodes.
  FlavorQuota flavors = advice.is_for_gang ? flavor_quota_of_gang(application) : FlavorQuota(application);
  flavors.raise_to(size);
  if (advice.is_for_gang) advice.gang = advise_on_gang(application, flavors, draft);
  // A gang's last placeholder is advised like a single ask, so that the advice names a node.
  // That node could be one of a degraded gang's own, so a replacement is not.
  const bool is_last = advice.gang && offer.gang.with_members() == nullptr && advice.gang->waiting == 1 &&
                       advice.gang->fits_empty_nodes && !offer.gang.has_topology;
  if (!advice.is_for_gang || is_last) {
    advice.gang.reset();
    advice.node = advise_on_nodes(draft.nodes(), ask, flavors.filter_for(ask, draft));
    if (advice.node) advice.node->is_tied = is_tied_to_known_nodes(ask, draft);
  }
  if (is_held(ask, offer)) {
    advice.limits = limits_on_relocation(application, ask, model, demand);
    return advice;
  }

  advice.limits = binding_limits(application, size, model);
  if (advice.is_for_gang && offer.gang.with_members() == nullptr)
    count_as_asked(offer.resources.allocated - offer.real, advice.limits);
  const ApplicationEntry* first = model.applications.find(model.first_gang.id);
  if (first != nullptr && first != &application.entry()) advice.first_gang = first->spec->name;
  return advice;
}

}  // namespace troupe
