#pragma once

#include <map>
#include <optional>
#include <string>

#include "messages/views.hpp"
#include "runtime/base/json_writer.hpp"

namespace troupe {

// Where the queues and users of a partition stand by their past use. The view needs its queues.
class FairShares {
 public:
  FairShares(const PartitionView& partition, Time now);

  // The field `fairShare` of a queue, if past use orders it or its users.
  void put_of_queue(JsonWriter& json, const QueueOffer& queue) const;
  // The same field of an explanation: each level at which past use decides whose turn it is.
  void put_of_application(JsonWriter& json, const std::string& leaf, const std::string& user) const;

 private:
  struct Entry {
    const QueueOffer* offer = nullptr;
    const Entry* parent = nullptr;
    Resources room;
    std::optional<Standing> standing;  // if its parent has a half-life
  };

  void put_among_siblings(JsonWriter& json, const Entry& queue) const;
  void put_among_users(JsonWriter& json, const QueueOffer& leaf, const std::string& user) const;

  Resources capacity_;
  Time now_;
  std::map<std::string, Entry> queues_;
};

}  // namespace troupe
