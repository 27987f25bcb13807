#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tests/system/facts/scene.hpp"
#include "tests/system/facts/waiting_work.hpp"
#include "tests/system/outcome.hpp"

namespace troupe::system_simulation {

// The world is at rest once nothing has changed for so long. Troupe has then reacted to everything.
inline constexpr Duration short_rest = std::chrono::seconds(5);
// After this long, back-offs and the holding of a lost member's room have ended too.
inline constexpr Duration long_rest = std::chrono::seconds(75);

// For so long may Troupe leave undone what is due.
inline constexpr Duration patience = std::chrono::seconds(3);

// What the checks share.
struct Evidence {
  const World& world;
  const Charges& charges;
  const GangRuns& gangs;
  Outcome& outcome;
};

// Judges one promise, or a few that belong together, from what the API server holds.
class Check : public Observer, protected Evidence {
 public:
  explicit Check(const Evidence& evidence) : Evidence(evidence) {}

  virtual void at_rest(Duration /*quiet*/, const std::vector<WaitingWork>& /*waiting*/) {}
  // Called in each pause of the writes, with the scene of the last call.
  void look(const Scene& before, const Scene& after);
  // When it must look again, even if nothing changes.
  Time deadline() const { return deadline_; }

 protected:
  virtual void compare(const Scene& /*before*/, const Scene& /*after*/) {}
  // For `compare`: the rule may fail for a pod, but not at every look for as long as `patience`.
  void require_soon(bool holds, const char* rule, const Pod& pod, const std::string& complaint);
  // Counts that the rule was put to the test, and records its first violation.
  void require(bool holds, const char* rule, const std::string& subject, const std::string& complaint);
  bool any_pod(const std::function<bool(const Pod&)>& test) const;

 private:
  using FailingSince = std::map<std::pair<std::string, std::size_t>, Time>;  // by rule and pod

  Time deadline_ = never;
  FailingSince failing_;
  FailingSince failed_before_;
};

using CheckPtr = std::unique_ptr<Check>;

CheckPtr check_gang_starts(const Evidence& evidence);
CheckPtr check_gang_evictions(const Evidence& evidence);
CheckPtr check_gang_repairs(const Evidence& evidence);
CheckPtr check_placeholders(const Evidence& evidence);
CheckPtr check_nodes(const Evidence& evidence);
CheckPtr check_devices(const Evidence& evidence);
CheckPtr check_admission(const Evidence& evidence);
CheckPtr check_conditions(const Evidence& evidence);
CheckPtr check_pod_groups(const Evidence& evidence);
CheckPtr check_progress(const Evidence& evidence);
CheckPtr check_guarantees(const Evidence& evidence);
CheckPtr check_victims(const Evidence& evidence);
CheckPtr check_notices(const Evidence& evidence);

std::vector<CheckPtr> all_checks(const Evidence& evidence);

}  // namespace troupe::system_simulation
