#include "messages/resources.hpp"

#include <map>
#include <string_view>

#include <fmt/format.h>

namespace troupe {

Resources::Resources(std::initializer_list<Entry> entries) {
  for (const Entry& entry : entries) set(entry.type(), entry.amount());
}

void Resources::set(ResourceType type, Amount amount) {
  auto* place =
      std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) { return entry.type() >= type; });
  if (place != entries_.end() && place->type() == type) {
    *place = {type, amount};
  } else {
    entries_.insert(place, {type, amount});
  }
}

void Resources::add(const Resources& other, int times) {
  auto* place = entries_.begin();
  for (const Entry& entry : other) {
    while (place != entries_.end() && place->type() < entry.type()) ++place;
    if (place == entries_.end()) {
      place = &entries_.emplace_back(entry.type(), 0);
    } else if (place->type() != entry.type()) {
      place = entries_.insert(place, {entry.type(), 0});
    }
    place->bits_ += entry.amount() * times * Entry::type_range;
    if (place->amount() == 0) place = entries_.erase(place);
  }
}

void Resources::use_up(const Resources& usage) {
  for (Entry& entry : entries_) entry.bits_ -= usage[entry.type()] * Entry::type_range;
}

void Resources::limit_to(const Resources& limit) {
  for (const Entry& entry : limit) {
    set(entry.type(), std::min(entry.amount(), find(entry.type()).value_or(entry.amount())));
  }
}

void Resources::lower_to(const Resources& other) {
  for (Entry& entry : entries_) entry = {entry.type(), std::min(entry.amount(), other[entry.type()])};
}

void Resources::raise_to(const Resources& other) {
  for (const Entry& entry : other) {
    if (entry.amount() > (*this)[entry.type()]) set(entry.type(), entry.amount());
  }
}

bool Resources::overlaps(const Resources& other) const {
  return std::any_of(begin(), end(), [&](const Entry& entry) { return entry.amount() > 0 && other[entry.type()] > 0; });
}

bool Resources::any_positive() const {
  return std::any_of(begin(), end(), [](const Entry& entry) { return entry.amount() > 0; });
}

bool Resources::any_negative() const {
  return std::any_of(begin(), end(), [](const Entry& entry) { return entry.amount() < 0; });
}

Resources Resources::positive() const {
  Resources result;
  for (const Entry& entry : entries_) {
    if (entry.amount() > 0) result.entries_.push_back(entry);
  }
  return result;
}

Amount Resources::sum() const {
  Amount total = 0;
  for (const Entry& entry : entries_) total += entry.amount();
  return total;
}

std::string to_string(const Resources& resources) {
  std::map<std::string_view, Amount> by_name;
  for (const auto& entry : resources) by_name[name_of(entry.type())] = entry.amount();
  std::string text;
  for (const auto& [name, amount] : by_name) text += fmt::format("{}{}:{}", text.empty() ? "" : ",", name, amount);
  return text.empty() ? "-" : text;
}

}  // namespace troupe
