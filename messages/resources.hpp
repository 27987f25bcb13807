#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include <absl/container/inlined_vector.h>

#include "messages/resource_type.hpp"

namespace troupe {

// Wider than the wire's 64 bits, so that no total of real amounts can wrap.
using Amount = __int128;

// Clamps an amount to 64 bits, for the wire and for reports.
constexpr std::int64_t saturated(Amount amount) {
  using Limits = std::numeric_limits<std::int64_t>;
  return static_cast<std::int64_t>(std::clamp<Amount>(amount, Limits::min(), Limits::max()));
}

constexpr double to_double(Amount amount) {
  const auto narrow = static_cast<std::int64_t>(amount);
  // Converting 128 bits is a slow library call.
  return narrow == amount ? static_cast<double>(narrow) : static_cast<double>(amount);
}

// Amounts by type. A type may be absent, which in a limit is not the same as zero.
class Resources {
 public:
  // The type and a 112-bit amount in one word.
  class Entry {
   public:
    Entry(ResourceType type, Amount amount) : bits_(amount * type_range + static_cast<std::uint16_t>(type)) {}
    ResourceType type() const { return static_cast<ResourceType>(static_cast<std::uint16_t>(bits_)); }
    Amount amount() const { return bits_ >> type_bits; }
    bool operator==(const Entry&) const = default;

   private:
    friend class Resources;
    static constexpr int type_bits = 16;
    static constexpr Amount type_range = Amount{1} << type_bits;
    Amount bits_;
  };

  Resources() = default;
  Resources(std::initializer_list<Entry> entries);

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  bool empty() const { return entries_.empty(); }
  std::size_t size() const { return entries_.size(); }
  bool operator==(const Resources&) const = default;

  std::optional<Amount> find(ResourceType type) const {
    for (const Entry& entry : entries_) {
      if (entry.type() == type) return entry.amount();
    }
    return std::nullopt;
  }
  // An absent type counts as zero.
  [[gnu::always_inline]] Amount operator[](ResourceType type) const {
    for (const Entry& entry : entries_) {
      if (entry.type() == type) return entry.amount();
    }
    return 0;
  }
  // Stores the amount, even if it is zero.
  void set(ResourceType type, Amount amount);
  void clear() { entries_.clear(); }

  // Arithmetic on totals: a type that comes to zero is dropped.
  void add(const Resources& other, int times);
  Resources& operator+=(const Resources& other) { return add(other, 1), *this; }
  Resources& operator-=(const Resources& other) { return add(other, -1), *this; }
  friend Resources operator+(Resources left, const Resources& right) { return std::move(left += right); }
  friend Resources operator-(Resources left, const Resources& right) { return std::move(left -= right); }

  // Arithmetic on limits: only the types that the limit names change, and a zero stays.
  void use_up(const Resources& usage);
  // Takes the lower value of each type; a type that only one side limits keeps that limit.
  void limit_to(const Resources& limit);

  // Takes the lower, or the higher, value of each type, with absent counting as zero.
  void lower_to(const Resources& other);
  void raise_to(const Resources& other);

  // Whether every positive amount is there in `room`, where an absent type means none.
  bool fits_in(const Resources& room) const {
    return std::all_of(begin(), end(),
                       [&](const Entry& entry) { return entry.amount() <= 0 || entry.amount() <= room[entry.type()]; });
  }
  // Whether no amount is above `limit`, where an absent type means no limit.
  bool within(const Resources& limit) const {
    return std::all_of(limit.begin(), limit.end(), [&](const Entry& entry) {
      return (*this)[entry.type()] <= std::max<Amount>(entry.amount(), 0);
    });
  }
  // Whether both have a positive amount of some type.
  bool overlaps(const Resources& other) const;
  bool any_positive() const;
  bool any_negative() const;
  // The types with a positive amount.
  Resources positive() const;
  // A rough size across types, for breaking ties.
  Amount sum() const;

  template <class Hash>
  friend Hash AbslHashValue(Hash hash, const Resources& resources) {  // NOLINT(readability-identifier-naming)
    for (const Entry& entry : resources) hash = Hash::combine(std::move(hash), entry.type(), saturated(entry.amount()));
    return Hash::combine(std::move(hash), resources.size());
  }

 private:
  absl::InlinedVector<Entry, 4> entries_;  // ordered by type
};

// Such as `memory:4,vcore:500`, by name; `-` if empty.
std::string to_string(const Resources& resources);

}  // namespace troupe
