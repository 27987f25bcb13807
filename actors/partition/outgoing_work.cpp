#include "actors/partition/outgoing_work.hpp"

namespace troupe {

ApplicationWork& OutgoingWork::work_for(ApplicationId application) {
  const auto [known, added] = application_places_.try_emplace(application);
  ApplicationPlace& place = known->second;
  if (added) {
    place.queue = place_of(model_.applications.at(application).queue);
    std::vector<ApplicationWork>& siblings = queues_[place.queue].work.applications;
    place.index = siblings.size();
    siblings.push_back({application});
  }
  return queues_[place.queue].work.applications[place.index];
}

std::size_t OutgoingWork::place_of(QueueId queue) {
  if (const auto known = queue_places_.find(queue); known != queue_places_.end()) return known->second;
  const QueueEntry& entry = model_.queues.at(queue);
  const std::size_t parent = entry.is_root() ? 0 : place_of(entry.parent);
  queues_.push_back({{queue}, parent});
  return queue_places_[queue] = queues_.size() - 1;
}

std::optional<QueueWork> OutgoingWork::take_queue_work(Time now) {
  if (queues_.empty()) return std::nullopt;
  for (std::size_t place = queues_.size() - 1; place > 0; --place) {
    queues_[queues_[place].parent].work.children.push_back(std::move(queues_[place].work));
  }
  QueueWork root = std::move(queues_.front().work);
  root.now = now;
  if (!capacity_ || *capacity_ != model_.nodes.capacity())
    capacity_ = std::make_shared<const Resources>(model_.nodes.capacity());
  root.capacity = capacity_;
  queues_.clear();
  queue_places_.clear();
  application_places_.clear();
  return root;
}

}  // namespace troupe
