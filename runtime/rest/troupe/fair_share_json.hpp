#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "messages/views.hpp"
#include "runtime/base/json_writer.hpp"
#include "runtime/http/team_member.hpp"

namespace troupe {

// Where the queues and users of a partition stand by their past use. The view needs its queues.
class FairShares {
 public:
  // A team member is shown only the users of the view's applications that it may see.
  FairShares(const PartitionView& partition, Time now, const TeamMemberPtr& member);

  // The field `fairShare` of a queue, if past use orders it or its users.
  void put_of_queue(JsonWriter& json, const QueueOffer& queue) const;
  // The same field of an explanation: each level at which past use decides whose turn it is.
  void put_of_application(JsonWriter& json, const std::string& leaf, const std::string& user) const;

 private:
  struct Entry {
    const QueueOffer* offer = nullptr;
    const Entry* parent = nullptr;
    Resources room;
    std::optional<FairShare> fair_share;  // if its parent has a half-life
  };

  void put_among_siblings(JsonWriter& json, const Entry& queue) const;
  void put_among_users(JsonWriter& json, const QueueOffer& leaf, const std::string& user) const;

  bool shows(const std::string& user) const { return !shown_users_ || shown_users_->contains(user); }

  Resources capacity_;
  Time now_;
  std::map<std::string, Entry> queues_;
  std::optional<std::set<std::string>> shown_users_;  // none: all
};

}  // namespace troupe
