#include "actors/node/node.hpp"

#include <stdexcept>

#include "messages/overloaded.hpp"
#include "messages/prefetch.hpp"

namespace troupe {

NodeReport Node::apply(NodeWork work) {
  NodeReport report{.node = work.node};
  const Overloaded handle{
      [&](to_node::Commit& commit) {
        const Ask& ask = *commit.occupant.ask;
        if (room_.has_room_for(ask)) {
          room_.unreserve(ask.id);
          occupy(std::move(commit.occupant), report);
        } else {
          report.refused.push_back(ask.id);
          if (ask.traits) report.residents.push_back({ask.id});
        }
      },
      [&](to_node::Occupy& event) { occupy(std::move(event.occupant), report); },
      [&](to_node::Vacate& event) { vacate(event.ask, report); },
      [&](to_node::Reserve& event) { room_.reserve(std::move(event.hold)); },
      [&](to_node::Unreserve& event) { room_.unreserve(event.ask); },
      [&](to_node::SetCapacity& event) {
        room_.free -= room_.capacity;
        room_.capacity = event.capacity->positive();
        room_.free += room_.capacity;
      },
      [&](to_node::SetDrained& event) { room_.drained = event.drained; },
      [&](to_node::SetTraits& event) { room_.traits = std::move(event.traits); },
      [&](to_node::Remove&) {
        report.removed = identity_;
        report.lost = everything_held();
      },
  };
  const auto prefetch_ask = [](const NodeEvent& event) {
    if (const auto* commit = std::get_if<to_node::Commit>(&event)) prefetch(commit->occupant.ask.get());
  };
  visit_prefetching(work.events, prefetch_ask, [&](NodeEvent& event) { std::visit(handle, event); });
  report.room = room_;
  return report;
}

NodeView Node::view() const {
  NodeView view{.node = identity_, .room = room_};
  view.occupants.reserve(occupants_.size());
  for (const auto& [id, occupant] : occupants_) {
    (occupant.ask->foreign ? view.occupied : view.allocated) += occupant.ask->size();
    view.occupants.push_back(occupant);
  }
  return view;
}

void Node::occupy(Occupant occupant, NodeReport& report) {
  Occupant& known = occupants_[occupant.ask->id];
  if (occupant.traits() || (known.ask && known.traits())) {
    report.residents.push_back({occupant.ask->id, occupant.traits(), occupant.leaving()});
  }
  if (known.ask) room_.free += known.ask->size();
  room_.free -= occupant.ask->size();
  known = std::move(occupant);
}

void Node::vacate(AskId ask, NodeReport& report) {
  const auto known = occupants_.find(ask);
  if (known == occupants_.end()) throw std::logic_error("freeing room on " + identity_->name + " that was not taken");
  room_.free += known->second.ask->size();
  if (known->second.traits()) report.residents.push_back({ask});
  occupants_.erase(known);
}

std::vector<AskPtr> Node::everything_held() const {
  std::vector<AskPtr> asks;
  asks.reserve(room_.reservations.size() + occupants_.size());
  for (const Hold& hold : room_.reservations) asks.push_back(hold.ask);
  for (const auto& [id, occupant] : occupants_) asks.push_back(occupant.ask);
  return asks;
}

}  // namespace troupe
