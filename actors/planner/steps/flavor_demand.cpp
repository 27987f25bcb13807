#include "actors/planner/steps/flavor_demand.hpp"

#include <algorithm>
#include <bit>

#include <absl/container/btree_set.h>

#include "actors/planner/gangs/gang.hpp"

namespace troupe {
namespace {

bool insists_on(const Ask& ask, const std::pair<std::string, std::string>& label) {
  const auto is_that_label = [&](const Requirement& each) {
    return each == Requirement{label.first, Requirement::Test::In, {label.second}};
  };
  return ask.traits && std::ranges::any_of(ask.traits->constraints->node.choices, [&](const NodeChoice& choice) {
           return choice.any_of.size() == 1 && std::ranges::any_of(choice.any_of.front(), is_that_label);
         });
}

// The flavors that any node for the ask will have, as when an autoscaler is yet to add the first.
FlavorSet flavors_selected_by(const Ask& ask, const std::vector<Flavor>& flavors) {
  FlavorSet set = 0;
  for (std::size_t index = 0; index < flavors.size(); ++index) {
    if (std::ranges::all_of(flavors[index].node_selector, [&](const auto& label) { return insists_on(ask, label); }))
      set |= FlavorSet{1} << index;
  }
  return set;
}

}  // namespace

Resources FlavorDemand::charge_of(const Ask& ask, const FlavorQuota& quota) {
  const FlavorIndex& flavors = draft_.model().flavors;
  if (flavors.named_in(quota.left(), ask.size()) == 0) return ask.size();
  if (const NodeIndex::Entry* required = ask.required_node.empty() ? nullptr : draft_.nodes().find(ask.required_node))
    return draft_.charge_on(required->node->slot, ask.size());
  const FlavorRule rule = quota.rule_for(ask.size());
  const std::vector<FlavorsPtr>& groups = groups_for(ask);
  const auto allowed =
      std::ranges::find_if(groups, [&](const FlavorsPtr& each) { return rule.admits(each ? each->set : 0); });
  return troupe::charge_of(ask.size(), allowed != groups.end() ? *allowed : groups.front());
}

Resources FlavorDemand::charge_of_gang(const ApplicationDraft& application) {
  FlavorQuota quota = flavor_quota_of_gang(application);
  if (quota.limits_nothing()) return {};
  const Gang gang = gang_of(application);
  const GangOffer* life = application.offer().gang.with_members();
  Resources total = life == nullptr ? Resources() : Resources() - life->credit;
  for (const Gang::Run& run : gang.runs) {
    for (const WaitingAsk* member : run) {
      const Resources charge = charge_of(*member->ask, quota);
      quota.take(charge);
      total += charge;
    }
  }
  return draft_.model().flavors.flavored_part(total.positive());
}

const std::vector<FlavorsPtr>& FlavorDemand::groups_for(const Ask& ask) {
  const NodeFilter filter = draft_.filter_for(ask);
  std::vector<FlavorsPtr>& groups = groups_[{ask.shape, filter.kind()}];
  if (groups.empty()) groups = find_groups(ask, filter, groups_.size() <= max_judged_classes);
  return groups;
}

std::vector<FlavorsPtr> FlavorDemand::find_groups(const Ask& ask, const NodeFilter& filter, bool judges) const {
  const FlavorIndex& flavors = draft_.model().flavors;
  absl::btree_set<FlavorSet> suitable;
  for (NodeSlot slot = 0; judges && slot < draft_.nodes().slot_count(); ++slot) {
    if (suitable.contains(flavors.set_of(slot))) continue;
    const auto& [node, room] = draft_.nodes()[slot];
    if (node && !room.drained && ask.size().fits_in(room.capacity) &&
        filter.first_unmet(slot).value_or(NodeRule::HostPort) >= NodeRule::HostPort)
      suitable.insert(flavors.set_of(slot));
  }
  std::vector<FlavorsPtr> groups;
  for (const auto& [set, group] : flavors.groups()) {
    if (!judges || suitable.contains(set)) groups.push_back(group.flavors);
  }
  if (groups.empty()) return {flavors.combine(flavors_selected_by(ask, flavors.flavors()))};
  std::ranges::sort(groups, {}, [](const FlavorsPtr& each) {
    const FlavorSet set = each ? each->set : 0;
    return std::pair(std::popcount(set), set);
  });
  return groups;
}

}  // namespace troupe
