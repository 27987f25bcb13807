#include "runtime/health/audit.hpp"

#include <map>
#include <tuple>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include "messages/devices/node_devices.hpp"
#include "messages/names.hpp"
#include "runtime/wording/human_amounts.hpp"

namespace troupe {
namespace {

using enum Finding::Kind;

class Auditor {
 public:
  explicit Auditor(const PartitionView& partition) : partition_(partition) {
    for (const QueueOfferPtr& offer : partition.queues) {
      const std::string_view path = offer->settings->path;
      const auto parent = queues_.find(path.substr(0, path.rfind('.')));
      queues_[path] = {offer.get(), parent == queues_.end() ? nullptr : &parent->second};
    }
  }

  std::vector<Finding> run() {
    Resources capacity = partition_.shared_capacity;
    for (const NodeViewPtr& node : partition_.nodes) {
      check_node(*node);
      capacity += node->room.capacity;
      if (node->room.devices) capacity -= node->room.devices->shared;
    }
    compare(PartitionDisagrees, "the partition", partition_.config->name, "capacity", partition_.capacity, capacity);
    for (const ApplicationViewPtr& application : partition_.applications) check_application(*application);
    for (const auto& [claim, allocation] : allocations_) {
      note(OrphanOnNode,
           fmt::format("the node {} holds {} of {}, which no application has", excerpt(claim.second->name),
                       excerpt(display_name_of(*allocation->ask)), excerpt(allocation->ask->application)));
    }
    for (const Claim& claim : reservations_) {
      note(OrphanOnNode,
           fmt::format("the node {} is reserved for an ask that does not know it", excerpt(claim.second->name)));
    }
    for (const auto& [path, queue] : queues_) check_queue(queue);
    check_limit_usages();
    return std::move(findings_);
  }

 private:
  using Claim = std::pair<AskId, const NodeIdentity*>;

  struct QueueSums {
    const QueueOffer* offer = nullptr;
    QueueSums* parent = nullptr;
    ResourceTotals resources;
    std::uint64_t running = 0;
    bool has_vacancies = false;  // in an application that awaits victims
  };

  void note(Finding::Kind kind, std::string text) { findings_.push_back({kind, std::move(text)}); }

  void compare(Finding::Kind kind, std::string_view owner, std::string_view name, std::string_view total,
               const Resources& booked, const Resources& summed) {
    if (booked == summed) return;
    note(kind, fmt::format("{} {} has {} {} on its books, but its parts add up to {}", owner, excerpt(name), total,
                           to_string(booked), to_string(summed)));
  }

  void compare(std::string_view owner, std::string_view name, std::uint64_t booked, std::uint64_t counted) {
    if (booked == counted) return;
    note(PartitionDisagrees,
         fmt::format("{} {} counts {} running applications, but has {}", owner, excerpt(name), booked, counted));
  }

  void check_node(const NodeView& node) {
    const std::string& name = node.node->name;
    const NodeRoom& room = node.room;
    if (room.capacity.any_negative() || node.allocated.any_negative() || node.occupied.any_negative()) {
      note(NegativeOnNode, fmt::format("the node {} has a negative total", excerpt(name)));
    }
    // A nominated pod overlaps with its victims on purpose, and does not run yet.
    Resources unused = room.free;
    for (const Allocation& allocation : node.allocations) {
      if (allocation.ask->nominated) unused += allocation.ask->size();
    }
    if (unused.any_negative() && !(room.traits && room.traits->outside)) {
      const std::string excess = amounts_in_words((Resources() - unused).positive());
      findings_.push_back(
          {NodeOvercommitted, fmt::format("the node {} holds {} more than it has", excerpt(name), excess), name});
    }
    compare(NodeDisagrees, "the node", name, "available", room.free, room.capacity - node.allocated - node.occupied);
    if (partition_.indexed_rooms.at(node.node->slot) != room) {
      note(NodeDisagrees, fmt::format("the partition's index differs from the node {}", excerpt(name)));
    }
    for (const Allocation& allocation : node.allocations) {
      if (!allocation.ask->foreign) allocations_[{allocation.ask->id, node.node.get()}] = &allocation;
    }
    for (const Reservation& reservation : room.reservations)
      reservations_.emplace(reservation.ask->id, node.node.get());
  }

  void claim_room(const AllocationView& allocation) {
    const Allocation& own = allocation.allocation;
    const auto on_node = allocations_.extract(Claim(own.ask->id, allocation.node.get()));
    if (on_node && on_node.mapped()->ask == own.ask && on_node.mapped()->stage == own.stage) return;
    note(OrphanInApplication, fmt::format("{} has {} on the node {}, which has {}", excerpt(own.ask->application),
                                          excerpt(display_name_of(*own.ask)), excerpt(allocation.node->name),
                                          on_node ? "it in another size or stage" : "no such allocation"));
  }

  ResourceTotals sum_up(const ApplicationView& application) {
    ResourceTotals resources;
    Resources real;
    for (const AllocationView& allocation : application.allocations) {
      const Ask& ask = *allocation.allocation.ask;
      claim_room(allocation);
      resources.allocated += ask.charge();
      if (!ask.placeholder) real += ask.charge();
      const Allocation::Stage stage = allocation.allocation.stage;
      if (stage == Allocation::Stage::Noticed || stage == Allocation::Stage::Evicting)
        resources.preempting += ask.charge();
      if (allocation.allocation.leaving()) resources.leaving += ask.charge();
    }
    for (const Vacancy& vacancy : application.vacancies) {
      if (vacancy.holds_quota && !vacancy.node) resources.allocated += vacancy.ask->charge();
    }
    resources.allocated += application.in_flight_charge;
    for (const AllocationView& incoming : application.in_flight) {
      if (incoming.node) claim_room(incoming);
    }
    for (const WaitingAsk& waiting : application.asks) {
      const ReservedNode& reservation = waiting.reservation;
      resources.pending += waiting.ask->size();
      if (reservation.awaits_victims) resources.awaiting += waiting.ask->charge();
      if (reservation.node && reservations_.erase(Claim(waiting.ask->id, reservation.node.get())) == 0) {
        note(OrphanInApplication, fmt::format("{} has a reservation that the node {} lacks",
                                              excerpt(display_name_of(*waiting.ask)), excerpt(reservation.node->name)));
      }
    }
    compare(PartitionDisagrees, "the application", application.spec->name, "used", application.real, real);
    compare(PartitionDisagrees, "the application", application.spec->name, "pending", application.pending,
            resources.pending);
    return resources;
  }

  void check_application(const ApplicationView& application) {
    using enum ApplicationState;
    const ResourceTotals resources = sum_up(application);
    const ApplicationState state = application.state;
    const bool reservations = !application.allocations.empty();
    const bool asks = !application.asks.empty() || !application.in_flight.empty();
    const bool runs = !application.real.empty();
    const bool state_is_true = (state == New && !reservations && !asks) || (state == Accepted && !runs) ||
                               (state == Running && (reservations || asks)) ||
                               (state == Completing && !runs && !asks) || (state == Resuming && reservations) ||
                               (state == Failing && reservations && !asks);
    if (!state_is_true) {
      note(PartitionDisagrees, fmt::format("{} is {}, with {} allocations and {} asks", excerpt(application.spec->name),
                                           name_of(state), application.allocations.size(), application.asks.size()));
    }
    const bool counts =
        state == Running || !resources.awaiting.empty() || (reservations && (state == Accepted || state == Resuming));
    for (QueueSums* queue = &queues_.at(application.queue); queue != nullptr; queue = queue->parent) {
      queue->resources.exchange({}, resources);
      if (!resources.awaiting.empty()) queue->has_vacancies |= !application.vacancies.empty();
      queue->running += counts ? 1 : 0;
    }
    allocated_[application.spec.get()] = resources.allocated;
  }

  void check_queue(const QueueSums& queue) {
    const std::string& path = queue.offer->settings->path;
    const ResourceTotals& booked = queue.offer->resources;
    if (booked.allocated.any_negative() || booked.pending.any_negative()) {
      note(NegativeInPartition, fmt::format("the queue {} has a negative total", path));
    }
    compare(PartitionDisagrees, "the queue", path, "allocated", booked.allocated, queue.resources.allocated);
    compare(PartitionDisagrees, "the queue", path, "pending", booked.pending, queue.resources.pending);
    compare(PartitionDisagrees, "the queue", path, "preempting", booked.preempting, queue.resources.preempting);
    compare(PartitionDisagrees, "the queue", path, "leaving", booked.leaving, queue.resources.leaving);
    // The quota that a vacancy holds is not held for its replacement a second time.
    if (!queue.has_vacancies || !booked.awaiting.fits_in(queue.resources.awaiting))
      compare(PartitionDisagrees, "the queue", path, "awaiting", booked.awaiting, queue.resources.awaiting);
    compare("the queue", path, queue.offer->running, queue.running);
  }

  void check_limit_usages() {
    std::map<std::tuple<QueueId, bool, std::string_view>, std::pair<Resources, std::uint64_t>> sums;
    for (const UsageView& usage : partition_.usage) {
      for (const QueueSums* queue = &queues_.at(usage.queue->path); queue != nullptr; queue = queue->parent) {
        if (queue->offer->settings->limits().empty()) continue;
        for (const bool of_group : {false, true}) {
          auto& [resources, applications] =
              sums[{queue->offer->id, of_group, of_group ? usage.group : usage.spec->user.name}];
          resources += allocated_[usage.spec.get()];
          ++applications;
        }
      }
    }
    for (const LimitUsageView& limit_usage : partition_.limit_usages) {
      const auto& [resources, applications] = sums[{limit_usage.queue, limit_usage.of_group, limit_usage.name}];
      const std::string_view owner = limit_usage.of_group ? "the group" : "the user";
      compare(PartitionDisagrees, owner, limit_usage.name, "used", limit_usage.usage, resources);
      compare(owner, limit_usage.name, limit_usage.applications, applications);
    }
  }

  const PartitionView& partition_;
  std::map<std::string_view, QueueSums> queues_;
  // The allocations on the nodes that the audit has not yet matched with an application.
  absl::flat_hash_map<Claim, const Allocation*> allocations_;
  absl::flat_hash_set<Claim> reservations_;
  absl::flat_hash_map<const ApplicationSpec*, Resources> allocated_;
  std::vector<Finding> findings_;
};

}  // namespace

Query audit_query(std::string partition) {
  return {.partition = std::move(partition),
          .nodes = {true},
          .applications = {true},
          .queues = true,
          .usage = true,
          .audit = true};
}

std::vector<Finding> audit(const PartitionView& partition) { return Auditor(partition).run(); }

}  // namespace troupe
