#pragma once

#include <functional>
#include <utility>

#include "actors/planner/draft/plan.hpp"
#include "actors/planner/model/application_index.hpp"
#include "messages/round_records.hpp"

namespace troupe {

// Collects a partition's event records and timings until they go out with the next notices.
class RoundRecorder {
 public:
  using Kind = EventRecord::Kind;

  // The clock is only for timings. No decision depends on it.
  explicit RoundRecorder(std::function<Time()> clock) : clock_(std::move(clock)) {}

  void add(Time now, const EventRecord& record, Shape resource = nullptr, const EventSubjectPtr& subject = nullptr,
           const ReasonPtr& reason = nullptr);
  // Adds an application's own batch. `application` must still have its previous offer; `after` is the new one.
  void add(EventBatch batch, const ApplicationEntry& application, const ApplicationOffer& after);
  // `before` is null for a new queue.
  void note_queue(Time now, const QueueOffer* before, const QueueOffer& after);
  void note_capacity(Time now, const Resources& capacity);
  // A reload has charged an application to another group.
  void note_regrouped(Time now, const EventSubjectPtr& before, const ApplicationEntry& application, Resources size);
  // Records that an ask now waits for another reason. With a null `ask`, the reason is the whole application's.
  void note_reason(Time now, const EventSubjectPtr& subject, const Ask* ask, const ReasonPtr& before,
                   const ReasonPtr& after);

  void note_finished(std::shared_ptr<const ApplicationView> application) {
    round_records_.finished.push_back(std::move(application));
  }

  Time clock() const { return clock_(); }
  void note_timing(Timing::Of of, Time began) { round_records_.timings.push_back({of, clock() - began}); }
  // `began` is a reading of clock().
  void note_plan(Time now, Time began, const Plan& plan, const QueueIndex& queues);
  void count_serial_time(Time began) { round_records_.serial_time += clock() - began; }
  void end_round(Time began, std::size_t inputs, PartitionTotals totals);

  bool has_ended_a_round() const { return round_records_.totals.has_value(); }
  RoundRecords take() { return std::exchange(round_records_, {}); }

 private:
  void note_limits(Time now, const QueueSettings* before, const QueueSettings& after);

  std::function<Time()> clock_;
  RoundRecords round_records_;
  Resources capacity_;  // the cluster's capacity when it was last recorded
};

}  // namespace troupe
