#include "runtime/rest/troupe/fair_share_json.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "messages/duration_text.hpp"
#include "runtime/rest/answers.hpp"
#include "runtime/rest/team_view.hpp"
#include "runtime/wording/human_amounts.hpp"

namespace troupe {
namespace {

constexpr std::size_t most_users = 100;
constexpr std::size_t most_named = 3;

// The users of a leaf, the one with the most past use first.
std::vector<std::pair<double, const UserPast*>> ranked_users(const QueueOffer& leaf, const Resources& capacity,
                                                             Time now) {
  std::vector<std::pair<double, const UserPast*>> users;
  for (const auto& chunk : leaf.past->users) {
    for (const UserPastPtr& each : chunk->items) users.emplace_back(each->use.share_of(capacity, now), each.get());
  }
  std::ranges::stable_sort(users, std::greater{}, [](const auto& each) { return each.first; });
  return users;
}

bool orders_users(const QueueOffer& queue) {
  return queue.settings->leaf && queue.settings->policy.half_life > Duration();
}

std::string those_ahead(std::vector<std::string> names, const char* noun) {
  if (names.empty()) return fmt::format("No waiting {} goes first for having used less.", noun);
  const std::size_t count = names.size();
  names.resize(std::min(count, most_named));
  return fmt::format("{}{} {} used less, and at equal priority {} tried first.", fmt::join(names, ", "),
                     count > most_named ? fmt::format(" and {} more", count - most_named) : "",
                     count == 1 ? "has" : "have", count == 1 ? "is" : "are");
}

}  // namespace

FairShares::FairShares(const PartitionView& partition, Time now, const TeamMemberPtr& member)
    : capacity_(partition.capacity), now_(now) {
  if (std::ranges::none_of(partition.queues, [](const QueueOfferPtr& each) { return each->past != nullptr; })) return;
  if (member && !member->has_all_spaces) {
    std::set<std::string>& users = shown_users_.emplace();
    for (const ApplicationSummary& each : partition.application_summaries) {
      if (member->sees(space_of(*each.spec))) users.insert(each.spec->user.name);
    }
  }
  for (const QueueOfferPtr& queue : partition.queues) {
    Entry& entry = queues_[queue->settings->path] = {.offer = queue.get(), .room = capacity_};
    const auto parent = queues_.find(parent_of(queue->settings->path));
    if (parent == queues_.end()) continue;
    entry.parent = &parent->second;
    entry.room = entry.parent->room;
    const QueueOffer& above = *entry.parent->offer;
    if (above.settings->policy.half_life > Duration())
      entry.fair_share = fair_share_of(*queue->past, queue->quota.guaranteed, *above.past, entry.room, now);
    entry.room.limit_to(queue->quota.max);
  }
}

void FairShares::put_of_queue(JsonWriter& json, const QueueOffer& queue) const {
  if (!queue.past) return;
  const Entry& entry = queues_.at(queue.settings->path);
  json.key("fairShare").object([&] {
    if (entry.fair_share) {
      json.field("halfLife", queue.past->own.half_life.count());
      json.field("pastUse", entry.fair_share->past_use);
      json.field("fairPart", entry.fair_share->fair_part);
    }
    if (!orders_users(queue)) return;
    auto users = ranked_users(queue, capacity_, now_);
    std::erase_if(users, [&](const auto& each) { return !shows(each.second->user); });
    users.resize(std::min(users.size(), most_users));
    json.key("users").objects(users, [&](const auto& each) {
      json.field("user", each.second->user);
      json.field("pastUse", each.first);
    });
  });
}

void FairShares::put_of_application(JsonWriter& json, const std::string& leaf, const std::string& user) const {
  const auto found = queues_.find(leaf);
  if (found == queues_.end()) return;
  std::vector<const Entry*> path;
  for (const Entry* each = &found->second; each != nullptr; each = each->parent) {
    if (each->fair_share && each->parent->offer->past->children > 1) path.insert(path.begin(), each);
  }
  const bool has_users = orders_users(*found->second.offer);
  if (path.empty() && !has_users) return;
  json.key("fairShare").array([&] {
    for (const Entry* each : path) json.object([&] { put_among_siblings(json, *each); });
    if (has_users) json.object([&] { put_among_users(json, *found->second.offer, user); });
  });
}

void FairShares::put_among_siblings(JsonWriter& json, const Entry& queue) const {
  const auto rank = [](const Entry& each) {
    const QueueOffer& offer = *each.offer;
    return std::pair(
        !is_owed(offer.quota.guaranteed, offer.resources.allocated, offer.resources.pending - offer.resources.on_hold),
        each.fair_share->ratio());
  };
  std::vector<std::string> ahead;
  for (const QueueOffer* sibling : queue.parent->offer->waiting_children()) {
    const auto theirs = rank(queues_.at(sibling->settings->path));
    if (theirs < rank(queue) && theirs.second < queue.fair_share->ratio()) ahead.push_back(sibling->settings->path);
  }
  const std::string& path = queue.offer->settings->path;
  json.field("queue", path);
  json.field("pastUse", queue.fair_share->past_use);
  json.field("fairPart", queue.fair_share->fair_part);
  json.field("ahead", ahead.size());
  json.field(
      "message",
      fmt::format(
          "By fair share, the queue {} has lately used {} of what {} has, and its fair part is {} (half-life {}). {}",
          path, human_share(queue.fair_share->past_use), parent_of(path), human_share(queue.fair_share->fair_part),
          format_duration(queue.offer->past->own.half_life), those_ahead(ahead, "queue")));
}

void FairShares::put_among_users(JsonWriter& json, const QueueOffer& leaf, const std::string& user) const {
  const auto users = ranked_users(leaf, capacity_, now_);
  const auto own = std::ranges::find(users, user, [](const auto& each) { return each.second->user; });
  const double past_use = own == users.end() ? 0 : own->first;
  std::vector<std::string> ahead;
  for (auto each = users.rbegin(); each != users.rend() && each->first < past_use; ++each) {
    if (each->second->waits) ahead.push_back(shows(each->second->user) ? each->second->user : hidden_name);
  }
  json.field("user", user);
  json.field("pastUse", past_use);
  json.field("ahead", ahead.size());
  json.field("message",
             fmt::format("By fair share, the user {} has lately used {} of the cluster in {} (half-life {}). {}", user,
                         human_share(past_use), leaf.settings->path, format_duration(leaf.settings->policy.half_life),
                         those_ahead(ahead, "user")));
}

}  // namespace troupe
