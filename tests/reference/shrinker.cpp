#include "tests/reference/shrinker.hpp"

#include <algorithm>

namespace troupe::reference {
namespace {

bool is_unused(const Scenario& scenario, std::size_t queue) {
  return queue != 0 && children_of(scenario.configuration.queues, queue).empty() &&
         std::none_of(scenario.applications.begin(), scenario.applications.end(),
                      [&](const Application& application) { return application.queue == queue; });
}

void remove_queue(Scenario& scenario, std::size_t place) {
  std::vector<Queue>& queues = scenario.configuration.queues;
  queues.erase(queues.begin() + static_cast<std::ptrdiff_t>(place));
  for (Queue& queue : queues) {
    if (queue.parent > place) --*queue.parent;
  }
  for (Application& application : scenario.applications) {
    if (application.queue > place) --application.queue;
  }
}

// A `part` is a function that finds the same piece in the scenario or in any copy of it.
class Shrinker {
 public:
  explicit Shrinker(Scenario scenario) : scenario_(std::move(scenario)) {}

  std::vector<Simplification> list() {
    cut([](Scenario& whole) -> auto& { return whole.waves; });
    cut([](Scenario& whole) -> auto& { return whole.applications; });
    cut([](Scenario& whole) -> auto& { return whole.first_nodes; });
    cut([](Scenario& whole) -> auto& { return whole.foreign; });
    for (std::size_t place = 0; place < scenario_.applications.size(); ++place) {
      cut([=](Scenario& whole) -> auto& { return whole.applications[place].asks; });
    }
    for (std::size_t place = 0; place < scenario_.waves.size(); ++place) {
      cut([=](Scenario& whole) -> auto& { return whole.waves[place].added; });
      cut([=](Scenario& whole) -> auto& { return whole.waves[place].toggled; });
    }
    for (std::size_t place = 0; place < scenario_.configuration.queues.size(); ++place) simplify_queue(place);
    reset([](Scenario& whole) -> auto& { return whole.configuration; }, &Configuration::weights);
    reset([](Scenario& whole) -> auto& { return whole.configuration; }, &Configuration::node_policy);
    for (std::size_t owner = 0; owner < scenario_.applications.size(); ++owner) simplify_asks(owner);
    return found_;
  }

 private:
  void simplify_queue(std::size_t place) {
    if (is_unused(scenario_, place)) found_.emplace_back([=](Scenario& whole) { remove_queue(whole, place); });
    const auto queue = [=](Scenario& whole) -> auto& { return whole.configuration.queues[place]; };
    reset(queue, &Queue::limits);
    reset(queue, &Queue::max);
    reset(queue, &Queue::guaranteed);
    reset(queue, &Queue::offset);
    reset(queue, &Queue::priority_fence);
    reset(queue, &Queue::sorts_by_priority);
    reset(queue, &Queue::preemption_policy);
    reset(queue, &Queue::fair);
    reset(queue, &Queue::backoff_after);
    const auto parent = queue(scenario_).parent;
    if (!parent || scenario_.configuration.queues[*parent].max_applications == 0) {
      reset(queue, &Queue::max_applications);
    }
  }

  void simplify_asks(std::size_t owner) {
    for (std::size_t place = 0; place < scenario_.applications[owner].asks.size(); ++place) {
      const auto ask = [=](Scenario& whole) -> auto& { return whole.applications[owner].asks[place]; };
      reset(ask, &Ask::created);
      reset(ask, &Ask::lot);
      // With an ordinary priority, an ask that requires a node would evict.
      if (ask(scenario_).required_node.empty()) reset(ask, &Ask::priority);
    }
  }

  // Drops the whole list, each half, each quarter and so on.
  template <class Part>
  void cut(Part part) {
    const std::ptrdiff_t size = std::ssize(part(scenario_));
    for (std::ptrdiff_t length = size; length > 0; length /= 2) {
      for (std::ptrdiff_t first = 0; first + length <= size; first += length) {
        found_.emplace_back([=](Scenario& whole) {
          auto& items = part(whole);
          items.erase(items.begin() + first, items.begin() + first + length);
        });
      }
    }
  }

  template <class Part, class Owner, class Value>
  void reset(Part part, Value Owner::* field) {
    const Value plain = Owner{}.*field;
    if (part(scenario_).*field != plain) found_.emplace_back([=](Scenario& whole) { part(whole).*field = plain; });
  }

  Scenario scenario_;
  std::vector<Simplification> found_;
};

}  // namespace

std::vector<Simplification> simplifications_of(const Scenario& scenario) { return Shrinker(scenario).list(); }

}  // namespace troupe::reference
