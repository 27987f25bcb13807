#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tests/system/world/world.hpp"

namespace troupe::system_simulation {

struct Charge {
  std::string queue;  // empty: the pod is rejected
  std::string user;
};

// A maximum that applies to a charge.
struct Limit {
  std::string queue;
  std::string user;  // empty: the queue's own maximum
  Amount max;
};

// Works out from the pods and the configurations whom each pod must be charged to. Where the promises leave that open,
// as when two jobs race for one ID, it says so.
class Charges final : public Observer {
 public:
  explicit Charges(const World& world) : world_(world) {}

  void observe(const Pod& pod, PodEvent event) override;

  // Empty if it is open.
  std::optional<Charge> of(const Pod& pod) const;
  // Whether the job's pods may be in one application with those of another job with its ID.
  bool shares_application(const Job& job) const { return shared_.contains({job.ns, job.id}); }

  std::vector<Limit> limits_of(const Charge& charge) const;
  bool surely_counts(const Pod& pod, const Limit& limit) const;
  bool may_count(const Pod& pod, const Limit& limit) const;

 private:
  std::optional<Charge> own_charge(const Job& job) const;
  bool has_lost_its_queue(const Pod& pod, const Charge& charge) const;

  const World& world_;
  std::set<std::pair<std::string, std::string>> shared_;  // namespaces and IDs
  std::map<std::size_t, std::optional<Charge>> of_bound_;
};

// Whether they have one explicit ID in one namespace.
inline bool have_one_id(const Job& one, const Job& other) {
  return &one == &other || (!one.id.empty() && one.id == other.id && one.ns == other.ns);
}

}  // namespace troupe::system_simulation
