#pragma once

#include <vector>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "actors/planner/explain/explainer.hpp"
#include "messages/notices.hpp"

namespace troupe {

// An ask now waits for another reason. With a null `ask`, the reason is the whole application's. A null reason stands
// for none that is worth reporting.
struct ReasonChange {
  EventSubjectPtr application;
  AskPtr ask;
  ReasonPtr before;
  ReasonPtr after;
};

// Works out why asks wait, shortly after a change and a slice at a time, and reports the reasons that have changed. The
// planner cannot do this, as it skips most waiting asks without looking at them.
class ReasonScanner {
 public:
  void note_change(Time now);
  // Reports the end of the granted ask's wait, and of its application's wait for a `maxapplications`.
  void note_grant(const ClusterModel& model, const AskPtr& ask);
  void forget(ApplicationId application) {
    records_.erase(application);
    first_reasons_.erase(application);
  }

  Time deadline() const { return to_scan_.empty() ? next_pass_ : next_slice_; }
  void run(ClusterModel& model, Time now, std::vector<Notice>& notices);
  std::vector<ReasonChange> take_changes() { return std::exchange(changes_, {}); }
  // The applications whose first ask has a new reason.
  std::vector<std::pair<EventSubjectPtr, ReasonPtr>> take_first_reasons() {
    return std::exchange(new_first_reasons_, {});
  }

 private:
  static constexpr Duration first_delay = std::chrono::milliseconds(250);
  static constexpr Duration pass_interval = std::chrono::seconds(1);
  static constexpr Duration slice_interval = std::chrono::milliseconds(100);
  static constexpr std::size_t counted_classes_a_slice = 16;
  static constexpr std::size_t cost_of_a_first_reason = 32;  // in asks, as few of them share a search of the nodes

  // What was last reported of an ask.
  struct Wait {
    ReasonPtr reason;
    NodeRef nominated;
    bool wants_node = false;
  };

  struct Record {
    // The `maxapplications` that stops the application, if any.
    ReasonPtr count_limit;
    absl::flat_hash_map<AskId, Wait> asks;
  };

  void begin_pass(ClusterModel& model, Time now);
  void note_first_reason(const ApplicationEntry& application, const ReasonPtr& reason);
  std::size_t scan(const ApplicationEntry& application, const ClusterModel& model, Explainer& explainer,
                   std::vector<Notice>& notices);

  absl::flat_hash_map<ApplicationId, Record> records_;
  std::vector<ApplicationId> to_scan_;        // the rest of this pass, taken from the back
  absl::flat_hash_set<AskId> within_limits_;  // as of the start of this pass
  std::vector<ReasonChange> changes_;
  absl::flat_hash_map<ApplicationId, ReasonPtr> first_reasons_;  // since each application's last grant
  std::vector<std::pair<EventSubjectPtr, ReasonPtr>> new_first_reasons_;
  Time last_pass_;
  Time next_pass_ = never;
  Time next_slice_ = never;
};

}  // namespace troupe
