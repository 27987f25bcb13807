#include "actors/planner/preemption/flavor_choices.hpp"

#include <absl/container/btree_set.h>

#include "actors/planner/preemption/borrowing.hpp"

namespace troupe {
namespace {

// The flavored types that the application's quotas name, each with the amount that `size` has of its plain type.
Resources named_types(const ApplicationDraft& application, const Resources& size) {
  const FlavorIndex& flavors = application.leaf().flavors();
  Resources named;
  if (flavors.empty()) return named;
  const auto add = [&](const Resources& quota) {
    for (const auto& entry : quota) {
      const FlavorIndex::Meaning* meaning = flavors.meaning_of(entry.type());
      if (meaning != nullptr && size[meaning->plain] > 0) named.set(entry.type(), size[meaning->plain]);
    }
  };
  for (const QueueDraft* queue = &application.leaf(); queue->parent() != nullptr; queue = queue->parent()) {
    add(queue->max());
    add(queue->guaranteed());
  }
  for (const LimitDraft* limit : application.limits()) add(limit->headroom);
  return named;
}

Resources plain_types_of(const Resources& named, const FlavorIndex& flavors) {
  Resources plain;
  for (const auto& entry : named) plain.set(flavors.meaning_of(entry.type())->plain, entry.amount());
  return plain;
}

FlavorChoice spread_over_flavors(const ApplicationDraft& application, const Resources& size) {
  const FlavorIndex& flavors = application.leaf().flavors();
  const Resources named = named_types(application, size);
  FlavorQuota quota(application);
  const Resources unused = unused_guarantee(application.leaf());
  Resources only_by_flavor;
  for (const auto& entry : named) {
    if (unused[entry.type()] > 0 && !unused.find(flavors.meaning_of(entry.type())->plain))
      only_by_flavor.set(entry.type(), entry.amount());
  }
  quota.limit_to(unused);
  quota.require({.any_of = flavors.named_in(only_by_flavor, size)}, plain_types_of(only_by_flavor, flavors));
  Resources most = named;
  for (const auto& entry : named)
    most.set(entry.type(), std::min(entry.amount(), quota.left().find(entry.type()).value_or(entry.amount())));
  return {std::make_shared<const Resources>(size + most.positive()), std::move(quota)};
}

}  // namespace

FlavorChoices flavor_choices(const ApplicationDraft& application, const Ask& ask) {
  const Resources named = named_types(application, ask.size());
  if (named.empty()) return {{ask.shape}};
  const FlavorIndex& flavors = application.leaf().flavors();
  const FlavorSet told_apart = flavors.named_in(named, ask.size());
  absl::btree_set<FlavorSet> seen;
  FlavorChoices choices;
  for (const auto& [of_nodes, group] : flavors.groups()) {
    const FlavorSet set = of_nodes & told_apart;
    if (!seen.insert(set).second) continue;
    FlavorQuota quota(flavors);
    quota.require({.none_of = told_apart & ~set, .all_of = set}, plain_types_of(named, flavors));
    choices.push_back({std::make_shared<const Resources>(charge_of(ask.size(), flavors.combine(set))), quota});
  }
  return choices;
}

FlavorChoices flavor_choices_of_gang(const ApplicationDraft& application, const Ask& whole) {
  FlavorChoices choices = flavor_choices(application, whole);
  if (choices.size() > 1) choices.push_back(spread_over_flavors(application, whole.size()));
  return choices;
}

Shape charge_within_guarantee(const QueueDraft& leaf, const Shape& size) {
  for (const auto& [set, group] : leaf.flavors().groups()) {
    Resources charge = charge_of(*size, group.flavors);
    if (fits_guarantee(leaf, charge)) return std::make_shared<const Resources>(std::move(charge));
  }
  return size;
}

}  // namespace troupe
