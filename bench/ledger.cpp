#include "bench/ledger.hpp"

#include <fmt/core.h>

namespace troupe::bench {

void Ledger::add_node(const Node& node) {
  node_numbers_.emplace(node.id, nodes_.size());
  nodes_.push_back({.node = node});
}

void Ledger::add_ask(const Ask& ask, std::size_t request) {
  asks_.emplace(ask.key, AskEntry{.size = ask.size,
                                  .request = request,
                                  .reported_node = ask.running_on.empty() ? nowhere : node_numbers_.at(ask.running_on),
                                  .placeholder = ask.placeholder,
                                  .preemptable = ask.preemptable});
}

std::size_t Ledger::place(const Placement& placement) {
  const auto& [key, node_id] = placement;
  const auto found = asks_.find(key);
  if (found == asks_.end()) throw Failure(fmt::format("{} was placed, but was never asked for or has ended", key));
  AskEntry& ask = found->second;
  if (ask.node != nowhere)
    throw Failure(fmt::format("{} was placed twice, on {} and on {}", key, nodes_[ask.node].node.id, node_id));

  const auto number = node_numbers_.find(node_id);
  if (number == node_numbers_.end()) throw Failure(fmt::format("{} was placed on unknown node '{}'", key, node_id));
  if (ask.reported_node != nowhere && ask.reported_node != number->second)
    throw Failure(fmt::format("{} runs on {}, but was placed on {}", key, nodes_[ask.reported_node].node.id, node_id));

  auto& [node, used] = nodes_[number->second];
  if (!ask.size.fits_in(node.capacity - used)) throw Failure(fmt::format("{} is overfilled by {}", node_id, key));
  used = used + ask.size;
  ask.node = number->second;
  return ask.request;
}

void Ledger::release(const Release& release) {
  const auto found = asks_.find(release.key);
  if (found == asks_.end() || found->second.node == nowhere)
    throw Failure(fmt::format("{} was released twice, or before it was placed", release.key));
  const AskEntry& ask = found->second;
  if (release.cause == ReleaseCause::TimedOut) throw Failure(fmt::format("{} timed out", release.key));
  if (release.cause == ReleaseCause::Preempted && !ask.preemptable)
    throw Failure(fmt::format("{} was preempted, but is not among the possible victims", release.key));
  if (release.cause == ReleaseCause::Replaced && !ask.placeholder)
    throw Failure(fmt::format("{} was replaced, but is not a placeholder", release.key));

  Size& used = nodes_[ask.node].used;
  used = used - ask.size;
  asks_.erase(found);
}

bool Ledger::is_placed(const std::string& key) const {
  const auto found = asks_.find(key);
  return found != asks_.end() && found->second.node != nowhere;
}

Size Ledger::used() const {
  Size total;
  for (const NodeEntry& entry : nodes_) total = total + entry.used;
  return total;
}

}  // namespace troupe::bench
