#include "messages/devices/matched_pool.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "messages/devices/device_selector.hpp"

namespace troupe {
namespace {

PoolMatch evaluate(const DeviceQuery& query, const DevicePool& pool) {
  PoolMatch match;
  for (const Device& device : pool.devices) {
    DeviceVerdict& verdict = match.verdicts.emplace_back(DeviceVerdict::Yes);
    for (const auto& selector : query.selectors) {
      const DeviceSelector::Result result = selector->test(device);
      if (result.matches && result.error.empty()) continue;
      verdict = result.error.empty() ? DeviceVerdict::No : DeviceVerdict::Error;
      if (verdict == DeviceVerdict::Error && !match.error) {
        match.error = std::make_shared<const std::string>(
            fmt::format("a selector fails on the device {} of {}: {}", device.name, pool.key, result.error));
      }
      break;
    }
  }
  return match;
}

}  // namespace

MatchedPool::MatchedPool(DevicePoolPtr pool) : pool_(std::move(pool)) {
  auto places = std::make_shared<Places>();
  for (std::size_t place = 0; place < pool_->devices.size(); ++place)
    places->emplace(pool_->devices[place].name, place);
  places_ = std::move(places);
}

MatchedPool::MatchedPool(const MatchedPool& like, Matches matches)
    : pool_(like.pool_), places_(like.places_), matches_(std::move(matches)) {
  for (const auto& [id, match] : matches_) {
    if (match.error) failing_.push_back(id);
  }
}

const PoolMatch* MatchedPool::match_of(const DeviceQuery& query) const {
  const auto found = matches_.find(query.id);
  return found == matches_.end() ? nullptr : &found->second;
}

std::optional<std::size_t> MatchedPool::find(std::string_view device) const {
  const auto found = places_->find(device);
  return found == places_->end() ? std::nullopt : std::optional(found->second);
}

bool PoolMatcher::catch_up(const QueryList& queries) {
  MatchedPool::Matches matches;
  const auto first_new =
      std::ranges::partition_point(queries.numbered, [this](const auto& each) { return each.first <= last_number_; });
  for (auto next = first_new; next != queries.numbered.end(); ++next) {
    PoolMatch match = evaluate(next->second, matched_->pool());
    if (std::ranges::any_of(match.verdicts, [](DeviceVerdict each) { return each != DeviceVerdict::No; }))
      matches.emplace(next->second.id, std::move(match));
  }
  last_number_ = std::max(last_number_, queries.last_number());
  if (matches.empty()) return false;

  // The matches of queries that have left the list are dropped here.
  for (auto old = queries.numbered.begin(); old != first_new; ++old) {
    if (const PoolMatch* match = matched_->match_of(old->second)) matches.emplace(old->second.id, *match);
  }
  matched_ = std::make_shared<const MatchedPool>(*matched_, std::move(matches));
  return true;
}

}  // namespace troupe
