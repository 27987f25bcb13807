#include "runtime/shadow/differences.hpp"

#include <algorithm>
#include <utility>

namespace troupe::shadow {

void Differences::take(std::vector<Sighting> sightings, Time now) {
  auto before = std::exchange(current_, {});
  for (Sighting& each : sightings) {
    std::pair key(each.topic, std::move(each.key));
    const auto known = before.extract(key);
    const Time since = known ? known.mapped().difference.since : now;
    current_.try_emplace(std::move(key), Current{{each.topic, std::move(each.subject), std::move(each.text), since},
                                                 since + each.patience <= now});
  }
  for (auto& [key, over] : before) {
    over.difference.until = now;
    if (over.counts && over.difference.since + worth_remembering <= now) remember(std::move(over.difference));
  }
}

void Differences::add_past(Topic topic, std::string subject, std::string text, Time time) {
  remember({topic, std::move(subject), std::move(text), time, time});
}

void Differences::remember(Difference difference) {
  Past& past = past_[difference.topic];
  ++past.total;
  past.latest.push_front(std::move(difference));
  if (past.latest.size() > most_listed) past.latest.pop_back();
}

std::vector<Difference> Differences::list() const {
  std::map<Topic, std::vector<const Difference*>> by_topic;
  for (const auto& [key, each] : current_) {
    if (each.counts) by_topic[key.first].push_back(&each.difference);
  }
  for (auto& [topic, holding] : by_topic)
    std::ranges::sort(holding, {},
                      [](const Difference* each) { return std::tie(each->since, each->subject, each->text); });
  for (const auto& [topic, past] : past_) {
    for (const Difference& each : past.latest) by_topic[topic].push_back(&each);
  }
  std::vector<Difference> listed;
  for (auto& [topic, all] : by_topic) {
    all.resize(std::min(all.size(), most_listed));
    for (const Difference* each : all) listed.push_back(*each);
  }
  return listed;
}

std::map<Topic, std::size_t> Differences::totals() const {
  std::map<Topic, std::size_t> totals;
  for (const auto& [key, each] : current_) {
    if (each.counts) ++totals[key.first];
  }
  for (const auto& [topic, past] : past_) totals[topic] += past.total;
  return totals;
}

}  // namespace troupe::shadow
