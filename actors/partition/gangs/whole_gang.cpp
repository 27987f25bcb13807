#include "actors/partition/gangs/whole_gang.hpp"

#include <algorithm>

namespace troupe {
namespace {

template <class Visit>
void visit_placeholders(const ApplicationOffer& offer, const Visit& visit) {
  for (const auto& chunk : offer.asks[Step::Ordinary]) {
    for (const WaitingAsk& waiting : chunk->items) {
      if (waiting.ask->placeholder) visit(waiting);
    }
  }
}

const Constraints* constraints_of(const Ask& ask) { return ask.traits ? ask.traits->constraints.get() : nullptr; }

}  // namespace

WholeGang::WholeGang(const ApplicationDraft& application)
    : entry(application.entry()), total(waiting_placeholders(application.offer())) {
  absl::flat_hash_map<std::tuple<Resources, const Constraints*, std::string_view>, std::size_t> places;
  visit_placeholders(application.offer(), [&](const WaitingAsk& waiting) {
    const Ask& ask = *waiting.ask;
    const auto [known, is_new] = places.try_emplace({ask.size(), constraints_of(ask), ask.required_node}, runs.size());
    if (is_new) runs.emplace_back();
    runs[known->second].push_back(&waiting);
  });
  const auto rank = [&](const Run& run) {
    const Ask& ask = *run.front()->ask;
    double share = 0;
    for (const auto& amount : ask.size()) {
      if (amount.amount() > 0) share += to_double(amount.amount()) / to_double(total[amount.type()]);
    }
    return std::tuple(ask.required_node.empty(), -share, ask.id);
  };
  std::sort(runs.begin(), runs.end(), [&](const Run& left, const Run& right) { return rank(left) < rank(right); });
}

Resources waiting_placeholders(const ApplicationOffer& offer) {
  std::size_t pending = 0;
  for (const auto& chunk : offer.asks[Step::Ordinary]) pending += chunk->items.size();
  if (pending == offer.gang.waiting && offer.groups.empty()) return offer.books.pending;
  Resources total;
  visit_placeholders(offer, [&](const WaitingAsk& waiting) { total += waiting.ask->size(); });
  return total;
}

}  // namespace troupe
