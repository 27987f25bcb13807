#include "actors/planner/draft/flavor_quota.hpp"

#include "actors/planner/model/devices/device_filter.hpp"
#include "messages/placed_ask.hpp"

namespace troupe {

FlavorQuota::FlavorQuota(const ApplicationDraft& application, const Resources& held)
    : flavors_(&application.leaf().flavors()) {
  if (flavors_->empty()) return;
  limit_to(application.quota_left(held));
  // Victims use their quota until they have gone, whoever it is held for.
  for (const QueueDraft* queue = &application.leaf(); !held.empty() && queue != nullptr; queue = queue->parent())
    limit_to(queue->headroom());
}

FlavorQuota FlavorQuota::to_relocate(ApplicationDraft& application, const Ask& real) {
  FlavorQuota quota(application);
  if (quota.limits_nothing()) return quota;
  if (const IdlePlaceholder* released = application.find_placeholder(real, [](const IdlePlaceholder&) { return true; }))
    quota.give_back(released->ask->charge());
  return quota;
}

void FlavorQuota::limit_to(const Resources& limit) {
  if (flavors_ != nullptr && !flavors_->empty()) left_.limit_to(flavors_->flavored_part(limit));
}

// A queue that is above its maximum may still move what it has.
void FlavorQuota::give_back(const Resources& charge) {
  for (const auto& held : charge) {
    if (const auto left = left_.find(held.type())) left_.set(held.type(), std::max<Amount>(*left, 0) + held.amount());
  }
}

void FlavorQuota::require(const FlavorRule& rule, Resources types) {
  required_ = rule;
  required_for_ = std::move(types);
}

std::vector<ResourceType> FlavorQuota::lacking_for(const Resources& size) const {
  std::vector<ResourceType> lacking;
  for (const auto& left : left_) {
    if (size[flavors_->meaning_of(left.type())->plain] > std::max<Amount>(left.amount(), 0))
      lacking.push_back(left.type());
  }
  return lacking;
}

FlavorRule FlavorQuota::rule_for(const Resources& size) const {
  FlavorRule rule = size.overlaps(required_for_) ? required_ : FlavorRule();
  for (const ResourceType type : lacking_for(size)) rule.none_of |= flavors_->meaning_of(type)->flavor;
  return rule;
}

// An ask that may get more than the least of its devices is judged by what it would get on each node.
void FlavorQuota::add_rule(NodeFilter& filter, const Ask& ask, Draft& draft) const {
  Resources for_devices;
  if (needs_devices(ask) && may_count_as_more(*ask.traits)) {
    const Resources others = ask.size() - ask.traits->claims->counted;
    const Resources most = most_count_of(*ask.traits->constraints->devices);
    for (const auto& left : left_) {
      const ResourceType plain = flavors_->meaning_of(left.type())->plain;
      if (const Amount allowed = left.amount() - others[plain]; most[plain] > 0 && allowed < most[plain])
        for_devices.set(left.type(), allowed);
    }
  }
  draft.keep_to_flavors(filter, rule_for(ask.size()), std::move(for_devices));
}

NodeFilter FlavorQuota::filter_for(const Ask& ask, Draft& draft) const {
  NodeFilter filter = draft.filter_for(ask);
  restrict(filter, ask, draft);
  return filter;
}

void FlavorQuota::take(const Ask& ask, NodeSlot node, Draft& draft) {
  if (left_.empty()) return;
  const AskPtr placed = draft.placed_form(ask, node);
  take(draft.charge_on(node, placed ? placed->size() : ask.size()));
}

}  // namespace troupe
