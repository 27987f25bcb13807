#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include <prometheus/histogram.h>

#include "messages/notices.hpp"
#include "runtime/records/series.hpp"

namespace troupe {

// The number of records of each kind.
class EventRecordCounts {
 public:
  void add(EventRecord::Kind kind) { ++counts_[static_cast<std::size_t>(kind)]; }
  std::uint64_t operator[](EventRecord::Kind kind) const { return counts_[static_cast<std::size_t>(kind)]; }
  EventRecordCounts& operator+=(const EventRecordCounts& other);
  // The number of allocations that were released, for whatever cause.
  std::uint64_t releases() const;

 private:
  std::array<std::uint64_t, EventRecord::kinds> counts_{};
};

// What a queue's allocations have held, in amounts times seconds.
class ResourceSeconds {
 public:
  void count_until(Time time);
  void hold(const Resources& size, int sign) { held_.add(size, sign); }
  const std::map<ResourceType, double>& totals() const { return totals_; }

 private:
  Resources held_;
  Time counted_;
  std::map<ResourceType, double> totals_;
};

// Counts since the process started.
struct Counts {
  EventRecordCounts event_records;
  std::uint64_t rejected_applications = 0;  // also those that reached no partition
  std::uint64_t releases_sent = 0;
  std::uint64_t rounds = 0;
  std::uint64_t inputs = 0;
  std::uint64_t decisions = 0;
  Duration serial_time{};
  std::map<std::string, EventRecordCounts> by_queue;  // of the queues that exist; equal paths are added up
  std::map<std::string, std::map<ResourceType, double>> seconds_by_queue;
};

// The latency histograms, which do their own locking.
struct Histograms {
  static prometheus::Histogram::BucketBoundaries decades();
  static prometheus::Histogram::BucketBoundaries round_times();
  static prometheus::Histogram::BucketBoundaries waiting_times();

  prometheus::Histogram cycle{decades()};
  prometheus::Histogram plan{decades()};
  prometheus::Histogram commit{decades()};
  prometheus::Histogram victim_search{decades()};
  prometheus::Histogram round{round_times()};
  prometheus::Histogram ask_wait{waiting_times()};
  prometheus::Histogram application_wait{waiting_times()};
};

struct ClusterSample {
  std::size_t running_applications = 0;
  std::size_t allocations = 0;
};

struct PartitionSample {
  PartitionTotals totals;
  std::uint64_t allocations = 0;  // ever made
  std::uint64_t releases = 0;
};

// Counts the records that the partitions report, whether or not events are kept. Any thread may call it.
class Meters {
 public:
  static constexpr Duration partition_interval = std::chrono::seconds(2);

  explicit Meters(Time started);

  void take(const Notices& notices, Time now);

  Counts counts(Time now) const;
  const Histograms& histograms() const { return histograms_; }
  Series<ClusterSample>::Samples cluster_history(Time now) const;
  Series<PartitionSample>::Samples partition_history(const std::string& name, Time now, Time after) const;

 private:
  struct OfQueue {
    EventRecordCounts event_records;
    ResourceSeconds seconds;
  };
  struct OfPartition {
    PartitionTotals totals;
    EventRecordCounts event_records;
    std::map<std::string, OfQueue, std::less<>> by_queue;
    std::optional<Series<PartitionSample>> history;  // from its first round on
  };

  void count(const EventBatch& event_batch, OfPartition& partition);
  void count(const Timing& timing);
  static void sample(OfPartition& partition, const PartitionTotals& totals, Time now);
  void sample_cluster(Time now);

  Histograms histograms_;
  mutable std::mutex mutex_;
  Counts counts_;  // without the queues
  std::map<std::string, OfPartition> partitions_;
  Series<ClusterSample> cluster_history_;
};

}  // namespace troupe
