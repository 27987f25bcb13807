#include "actors/partition/gangs/packer.hpp"

#include <algorithm>
#include <map>

namespace troupe {
namespace {

using Preference = Packer::Preference;

// The sum over the wanted types of `part(wanted, there)`.
template <class Part>
double sum_over(const Resources& size, const Resources& room, const Part& part) {
  double sum = 0;
  for (const auto& wanted : size) {
    if (wanted.amount() > 0) sum += part(to_double(wanted.amount()), to_double(room[wanted.type()]));
  }
  return sum;
}

double lack_in(const Resources& room, const Resources& size) {
  return sum_over(size, room, [](double wanted, double there) { return std::clamp(1 - there / wanted, 0.0, 1.0); });
}

double slack_in(const Resources& room, const Resources& size) {
  return sum_over(size, room, [](double wanted, double there) { return there / wanted; });
}

const std::string* domain_of(const NodeIndex::Entry& entry, const std::string& key) {
  const std::string* label = entry.room.traits ? find_label(entry.room.traits->labels, key) : nullptr;
  return label != nullptr ? label : find_label(entry.node->attributes, key);
}

}  // namespace

struct Packer::Attempt {
  std::vector<Berth> berths;
  Preference preference;
  Neighbourhood::Trial trial;
  Packing packing;
};

std::optional<Packing> Packer::pack(std::vector<Berth> berths, Preference preference) {
  for (std::vector<Berth>& domain : by_domain(std::move(berths), preference)) {
    if (maker_ == nullptr && !has_total(domain)) continue;
    const bool order_matters = gang_.runs.size() > 1;
    if (auto packing = attempt(order_matters ? domain : std::exchange(domain, {}), preference)) return packing;
    if (auto packing = order_matters ? attempt(std::move(domain), Preference::BestFit) : std::nullopt) return packing;
  }
  return std::nullopt;
}

bool Packer::has_total(const std::vector<Berth>& berths) const {
  return gang_.total.fits_in(sum_of(berths, &Berth::room));
}

std::vector<std::vector<Berth>> Packer::by_domain(std::vector<Berth> berths, Preference preference) const {
  std::vector<std::vector<Berth>> domains;
  const std::string& key = gang_.entry.spec->topology;
  if (key.empty()) {
    domains.push_back(std::move(berths));
    return domains;
  }
  std::map<std::string_view, std::vector<Berth>> by_value;
  for (Berth& berth : berths) {
    if (const std::string* value = domain_of(directory_.nodes[berth.node], key))
      by_value[*value].push_back(std::move(berth));
  }
  std::vector<std::pair<double, std::string_view>> order;
  order.reserve(by_value.size());
  for (const auto& [value, members] : by_value) {
    order.emplace_back(preference == Preference::ReadyRoom ? lack_in(sum_of(members, &Berth::ready), gang_.total)
                                                           : slack_in(sum_of(members, &Berth::room), gang_.total),
                       value);
  }
  std::sort(order.begin(), order.end());
  for (const auto& [cost, value] : order) domains.push_back(std::move(by_value[value]));
  return domains;
}

std::optional<Packing> Packer::attempt(std::vector<Berth> berths, Preference preference) {
  Attempt attempt{std::move(berths), preference, Neighbourhood::Trial(directory_.neighbourhood)};
  std::vector<std::span<const WaitingAsk* const>> rest(gang_.runs.begin(), gang_.runs.end());
  // A member that is placed may be the peer that another lacked, or may even out a spread.
  for (bool goes_on = true; goes_on;) {
    const std::size_t before = attempt.packing.size();
    for (auto& run : rest) place_run(attempt, run);
    std::erase_if(rest, [](const auto& run) { return run.empty(); });
    if (rest.empty()) return std::move(attempt.packing);
    goes_on = attempt.packing.size() > before && rest.front().front()->ask->traits;
  }
  if (maker_ != nullptr) maker_->start_over();
  return std::nullopt;
}

// Takes from `rest` those that it places.
void Packer::place_run(Attempt& attempt, std::span<const WaitingAsk* const>& rest) {
  const Ask& model = *rest.front()->ask;
  const Resources& size = model.size();
  std::vector<std::pair<double, Berth*>> heap;
  heap.reserve(attempt.berths.size());
  const auto later = [&](const auto& left, const auto& right) {
    if (left.first != right.first) return left.first > right.first;
    return directory_.nodes[left.second->node].node->name > directory_.nodes[right.second->node].node->name;
  };
  const auto offer = [&](Berth& berth) {
    if (!size.fits_in(berth.room)) return;
    heap.emplace_back(cost_of(berth, size, attempt.preference), &berth);
    std::push_heap(heap.begin(), heap.end(), later);
  };
  for (Berth& berth : attempt.berths) {
    if (admits(model, berth.node)) offer(berth);
  }
  for (auto stuck = attempt.berths.begin(); !rest.empty(); rest = rest.subspan(1)) {
    const Ask& ask = *rest.front()->ask;
    const NodeFilter filter = directory_.neighbourhood.filter_for(ask);
    Berth* chosen = nullptr;
    for (; chosen == nullptr && !heap.empty(); heap.pop_back()) {
      std::pop_heap(heap.begin(), heap.end(), later);
      if (filter.passes(heap.back().second->node)) chosen = heap.back().second;
    }
    if (chosen == nullptr && maker_ != nullptr) {
      stuck = std::find_if(stuck, attempt.berths.end(), [&](Berth& berth) {
        return admits(ask, berth.node) && filter.passes(berth.node) && maker_->make_room(ask, berth);
      });
      if (stuck != attempt.berths.end()) chosen = &*stuck;
    }
    if (chosen == nullptr) {
      filter.await();
      return;
    }
    chosen->room -= size;
    chosen->ready -= size;
    attempt.packing.emplace_back(rest.front(), chosen->node);
    attempt.trial.put(chosen->node, ask);
    offer(*chosen);
  }
}

bool Packer::admits(const Ask& ask, NodeSlot node) const {
  const NodeIndex::Entry& entry = directory_.nodes[node];
  return ask.required_node.empty() ? !entry.room.drained : ask.required_node == entry.node->name;
}

double Packer::cost_of(const Berth& berth, const Resources& size, Preference preference) const {
  switch (preference) {
    case Preference::NodeOrder:
      return directory_.nodes.score_of(directory_.nodes[berth.node].room.capacity, berth.room);
    case Preference::ReadyRoom:
      return lack_in(berth.ready, size);
    case Preference::LaterRoom:
      return -lack_in(berth.ready, size);
    default:
      return slack_in(berth.room, size);
  }
}

Resources sum_of(const std::vector<Berth>& berths, Resources Berth::* part) {
  Resources sum;
  for (const Berth& berth : berths) {
    const Resources& each = berth.*part;
    if (each.any_negative()) {
      sum += each.positive();
    } else {
      sum += each;
    }
  }
  return sum;
}

std::vector<Berth> free_berths(const NodeIndex& nodes) {
  std::vector<Berth> berths;
  for (const auto& [node, room] : nodes.slots()) {
    if (node && room.reservations.empty() && room.free.any_positive()) berths.push_back({node->slot, room.free});
  }
  return berths;
}

}  // namespace troupe
