#pragma once

#include <memory>
#include <string>
#include <vector>

#include "messages/round_records.hpp"

namespace troupe {

struct EventSlice;

// Takes the partitions' records beside the event log. It is called on the actors' threads and must not block.
class RecordSink {
 public:
  RecordSink() = default;
  RecordSink(const RecordSink&) = delete;
  RecordSink& operator=(const RecordSink&) = delete;
  virtual ~RecordSink() = default;

  virtual void take(std::shared_ptr<const EventSlice> slice,
                    std::vector<std::shared_ptr<const ApplicationView>> finished) = 0;
  // A registration has discarded every application.
  virtual void start_over(Time now) = 0;
  virtual void name_shim(const std::string& rm_id) = 0;
};

}  // namespace troupe
