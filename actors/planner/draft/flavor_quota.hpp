#pragma once

#include "actors/planner/draft/draft.hpp"

namespace troupe {

// What an application may still use of each flavor. It depends on the node whether an ask fits that, so this rules out
// nodes, where other quotas rule out the ask. It is a value: a packing copies it and takes from the copy.
class FlavorQuota {
 public:
  // It limits nothing.
  FlavorQuota() = default;
  explicit FlavorQuota(const FlavorIndex& flavors) : flavors_(&flavors) {}
  // What the application's queues and limits have left. `held` is the charge that is held for the asks in question
  // while they await victims.
  explicit FlavorQuota(const ApplicationDraft& application, const Resources& held = {});

  // For a held ask that moves to another node: with the quota of the placeholder that it would release.
  static FlavorQuota to_relocate(ApplicationDraft& application, const Ask& real);

  bool limits_nothing() const { return left_.empty() && required_.empty(); }
  const Resources& left() const { return left_; }

  // Only the flavored types of `limit` count.
  void limit_to(const Resources& limit);
  // Adds quota that the application holds already, and gives up as the asks are placed.
  void give_back(const Resources& charge);
  void raise_to(const Resources& charge) { give_back((charge - left_.positive()).positive()); }
  // Keeps the asks that have one of `types` to the nodes that the rule admits.
  void require(const FlavorRule& rule, Resources types);

  // The flavored types that have too little left for `size`.
  std::vector<ResourceType> lacking_for(const Resources& size) const;
  FlavorRule rule_for(const Resources& size) const;
  // Makes the ask's filter rule out the nodes on which the ask would not fit this.
  void restrict(NodeFilter& filter, const Ask& ask, Draft& draft) const {
    if (!limits_nothing()) add_rule(filter, ask, draft);
  }
  NodeFilter filter_for(const Ask& ask, Draft& draft) const;
  // Call it before the ask is supposed placed.
  void take(const Ask& ask, NodeSlot node, Draft& draft);
  void take(const Resources& charge) { left_.use_up(charge); }

 private:
  void add_rule(NodeFilter& filter, const Ask& ask, Draft& draft) const;

  const FlavorIndex* flavors_ = nullptr;
  Resources left_;  // an absent type has no limit
  FlavorRule required_;
  Resources required_for_;
};

}  // namespace troupe
