#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/system/facts/scene.hpp"

namespace troupe::system_simulation {

// Some pods as victims: each by itself, but an indivisible gang as one if it goes whole. Empty if they would leave a
// gang in part.
std::optional<std::vector<Pods>> as_victims(const Scene& scene, const Pods& pods);

// The pods whose bit is set.
Pods subset_of(const Pods& pods, unsigned bits);

// Whether quota preemption may take the pod.
bool is_above_lowered_maximum(const Scene& scene, const PodState& state);

// Whom one ask may evict, by docs/reference/preemption.md. It tries every set of victims, and knows no order of them.
class Preemptor {
 public:
  // The scene must outlive it, and the ask's pods must be waiting in it.
  Preemptor(const Scene& scene, Pods ask, Certainty certainty);

  bool requires_node() const { return !ask_.front()->needs.node.empty(); }
  // Whether it is past its delay, and fits its queue's unused guarantee.
  bool is_entitled() const { return is_entitled_; }
  bool may_evict() const { return requires_node() || is_entitled_ || preempts_within_; }

  // What protects a pod, whatever its queue uses. Null if nothing does.
  const char* shield_of(const PodState& victim) const;
  // Whether a waiting pod must give up to the ask any room that it has reserved.
  bool outranks(const PodState& holder) const;
  // Whether there is an order in which each of them is lawful when its turn comes.
  bool may_take(const Pods& pods, const Placement& placement) const;
  // Some lawful victims without whom the ask fits where it does not fit now. Empty if there are none.
  Pods find_victims() const;

 private:
  Amount lack_near(const PodState& victim, const Placement& placement) const;
  bool frees_borrowed(const Scene& turn, const Pods& victim, const Placement& placement) const;
  bool could_evict_back(const Scene& after, const Pods& victim) const;
  bool lacks_claim_to_last_resort(const Scene& after, const Pods& victim) const;
  bool fits_only_without(const Pods& pods, const Placement& placement) const;
  Pods candidates_for(const Placement& placement) const;

  const Scene& scene_;
  Pods ask_;
  Certainty certainty_;
  PodState own_;
  bool is_entitled_ = false;
  bool preempts_within_ = false;
};

}  // namespace troupe::system_simulation
