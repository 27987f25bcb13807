#include "messages/past_use.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "messages/duration_text.hpp"

namespace troupe {
namespace {

// The weight of the latest `length` of time.
double weight_of(Duration length, Duration half_life) {
  return -std::expm1(-std::numbers::ln2 * in_seconds(std::max(length, Duration())) / in_seconds(half_life));
}

void add_weighted(const Resources& use, double weight, PastUse::Averages& averages) {
  for (const auto& each : use) {
    auto* const known = std::ranges::find(averages, each.type(), &PastUse::Averages::value_type::first);
    (known == averages.end() ? averages.emplace_back(each.type(), 0) : *known).second +=
        to_double(each.amount()) * weight;
  }
}

}  // namespace

PastUse::Averages PastUse::averages_at(Time now) const {
  const double weight = weight_of(now - as_of, half_life);
  Averages later = averages;
  for (auto& [type, average] : later) average *= 1 - weight;
  add_weighted(current, weight, later);
  return later;
}

void PastUse::set_current(const Resources& use, Time now) {
  averages = averages_at(now);
  as_of = now;
  current.clear();
  for (const auto& each : use) {
    if (name_of(each.type()).find('@') == std::string::npos) current.set(each.type(), each.amount());
  }
}

void PastUse::add_missed(const Resources& use, Duration length) {
  add_weighted(use, weight_of(length, half_life), averages);
}

double PastUse::share_of(const Resources& room, Time now) const {
  double largest = 0;
  for (const auto& [type, average] : averages_at(now)) {
    if (room[type] > 0) largest = std::max(largest, average / to_double(room[type]));
  }
  return largest;
}

bool PastUse::has_faded(Time now) const {
  constexpr int half_lives = 20;  // which leave a millionth
  return (averages.empty() && current.empty()) || (now - as_of) / half_lives > half_life;
}

FairShare fair_share_of(const QueuePast& queue, const Resources& guaranteed, const QueuePast& parent,
                        const Resources& room, Time now) {
  const auto siblings = static_cast<double>(std::max<std::size_t>(parent.children, 1));
  double parts = 0;
  int types = 0;
  for (const auto& each : parent.children_guaranteed) {
    const double all = to_double(std::max(room[each.type()], each.amount()));
    parts += (to_double(guaranteed[each.type()]) + (all - to_double(each.amount())) / siblings) / all;
    ++types;
  }
  // Where others are guaranteed everything, the queues without a guarantee must still be told apart.
  const double least = 0.01 / siblings;
  return {queue.own.share_of(room, now), types == 0 ? 1 / siblings : std::max(parts / types, least)};
}

bool is_owed(const Resources& guaranteed, const Resources& allocated, const Resources& pending) {
  return guaranteed.overlaps(pending) && std::ranges::all_of(guaranteed, [&](const Resources::Entry& each) {
           return pending[each.type()] == 0 || each.amount() == 0 || allocated[each.type()] < each.amount();
         });
}

}  // namespace troupe
