#include "runtime/records/meters.hpp"

#include "messages/duration_text.hpp"

namespace troupe {
namespace {

using namespace std::chrono_literals;

// Whether a record adds its resources to what its queue holds (1), or takes them away (-1).
int effect_of(EventRecord::Kind kind) {
  using enum EventRecord::Kind;
  if (kind == Allocated || kind == Grew) return 1;
  return kind == Shrank || (kind >= Stopped && kind <= FailedToStart) ? -1 : 0;
}

}  // namespace

EventRecordCounts& EventRecordCounts::operator+=(const EventRecordCounts& other) {
  for (std::size_t kind = 0; kind < counts_.size(); ++kind) counts_[kind] += other.counts_[kind];
  return *this;
}

std::uint64_t EventRecordCounts::releases() const {
  using enum EventRecord::Kind;
  return (*this)[Stopped] + (*this)[Preempted] + (*this)[TimedOut] + (*this)[Replaced] + (*this)[Lost] +
         (*this)[FailedToStart];
}

void ResourceSeconds::count_until(Time time) {
  if (time <= counted_) return;
  const double seconds = in_seconds(time - std::exchange(counted_, time));
  for (const auto& each : held_) totals_[each.type()] += to_double(each.amount()) * seconds;
}

prometheus::Histogram::BucketBoundaries Histograms::decades() { return {0.0001, 0.001, 0.01, 0.1, 1, 10, 100, 1000}; }

prometheus::Histogram::BucketBoundaries Histograms::round_times() {
  return {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10};
}

prometheus::Histogram::BucketBoundaries Histograms::waiting_times() {
  return {0.001, 0.01, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 14'400, 86'400};
}

Meters::Meters(Time started) : cluster_history_(started, 1min, 24h / 1min) {}

void Meters::take(const Notices& notices, Time now) {
  const RoundRecords& round_records = notices.round_records;
  const std::scoped_lock lock(mutex_);
  for (const Notice& notice : notices.items) {
    const auto* verdict = std::get_if<ApplicationVerdict>(&notice);
    if (verdict != nullptr && !verdict->refusal.empty()) ++counts_.rejected_applications;
    if (std::holds_alternative<Released>(notice)) ++counts_.releases_sent;
  }
  counts_.inputs += round_records.inputs;
  counts_.decisions += round_records.decisions;
  counts_.serial_time += round_records.serial_time;
  for (const Timing& timing : round_records.timings) count(timing);
  if (round_records.last) {
    partitions_.erase(notices.partition);
  } else if (round_records.totals || !round_records.event_batches.empty()) {
    OfPartition& partition = partitions_[notices.partition];
    for (const EventBatch& event_batch : round_records.event_batches) count(event_batch, partition);
    if (round_records.totals) sample(partition, *round_records.totals, now);
  }
  if (round_records.last || round_records.totals) sample_cluster(now);
}

void Meters::count(const EventBatch& event_batch, OfPartition& partition) {
  using enum EventRecord::Kind;
  const bool in_a_queue = event_batch.subject && !event_batch.subject->queue.empty();
  OfQueue* of_queue = in_a_queue ? &partition.by_queue[event_batch.subject->queue] : nullptr;
  if (of_queue != nullptr) of_queue->seconds.count_until(event_batch.time);
  event_batch.visit([&](const EventRecord& event_record, const Shape& resource) {
    const EventRecord::Kind kind = event_record.kind;
    counts_.event_records.add(kind);
    partition.event_records.add(kind);
    if (of_queue != nullptr) {
      of_queue->event_records.add(kind);
      if (const int effect = effect_of(kind); effect != 0) of_queue->seconds.hold(*resource, effect);
    }
    if (kind == QueueRemoved || kind == DynamicQueueRemoved) partition.by_queue.erase(std::string(event_record.place));
    if (event_record.waited && (kind == Allocated || kind == Running)) {
      (kind == Allocated ? histograms_.ask_wait : histograms_.application_wait)
          .Observe(in_seconds(*event_record.waited));
    }
  });
}

void Meters::count(const Timing& timing) {
  const double seconds = in_seconds(timing.took);
  switch (timing.of) {
    case Timing::Of::Round:
      ++counts_.rounds;
      histograms_.cycle.Observe(seconds);
      histograms_.round.Observe(seconds);
      break;
    case Timing::Of::Plan:
      histograms_.plan.Observe(seconds);
      break;
    case Timing::Of::Commit:
      histograms_.commit.Observe(seconds);
      break;
    case Timing::Of::VictimSearch:
      histograms_.victim_search.Observe(seconds);
      break;
  }
}

void Meters::sample(OfPartition& partition, const PartitionTotals& totals, Time now) {
  // A partition that one reload has removed may still report after the next reload has made another of its name. Such a
  // report is ignored.
  if (totals.started < partition.totals.started) return;
  if (!partition.history) partition.history.emplace(totals.started, partition_interval, 1h / partition_interval);
  partition.totals = totals;
  const EventRecordCounts& counts = partition.event_records;
  partition.history->set(now, {totals, counts[EventRecord::Kind::Allocated], counts.releases()});
}

void Meters::sample_cluster(Time now) {
  ClusterSample sum;
  for (const auto& [name, partition] : partitions_) {
    sum.running_applications += partition.totals.running_applications;
    sum.allocations += partition.totals.allocations;
  }
  cluster_history_.set(now, sum);
}

Counts Meters::counts(Time now) const {
  const std::scoped_lock lock(mutex_);
  Counts counts = counts_;
  for (const auto& [name, partition] : partitions_) {
    for (const auto& [path, of_queue] : partition.by_queue) {
      counts.by_queue[path] += of_queue.event_records;
      ResourceSeconds seconds = of_queue.seconds;
      seconds.count_until(now);
      for (const auto& [type, total] : seconds.totals()) counts.seconds_by_queue[path][type] += total;
    }
  }
  return counts;
}

Series<ClusterSample>::Samples Meters::cluster_history(Time now) const {
  const std::scoped_lock lock(mutex_);
  return cluster_history_.samples(now);
}

Series<PartitionSample>::Samples Meters::partition_history(const std::string& name, Time now, Time after) const {
  const std::scoped_lock lock(mutex_);
  const auto found = partitions_.find(name);
  if (found == partitions_.end() || !found->second.history) return {};
  return found->second.history->samples(now, after);
}

}  // namespace troupe
