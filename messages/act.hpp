#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "messages/time.hpp"

namespace troupe {

// What a person has done to one run of an application.
struct Act {
  enum class Kind : std::uint8_t {
    Hold,
    Release,  // undoes a hold
    Cancel,   // also holds the application, for as long as it takes to end
    Promote,
    Demote,  // undoes a promotion
  };

  Kind kind{};
  std::string by;
  Time time;

  bool is_about_order() const { return kind == Kind::Promote || kind == Kind::Demote; }
  bool operator==(const Act&) const = default;
};

// By Act::Kind. They are stored in the history and on Kubernetes.
inline constexpr auto act_names = std::to_array<std::string_view>({"hold", "release", "cancel", "promote", "demote"});

inline std::string_view name_of(Act::Kind kind) { return act_names.at(static_cast<std::size_t>(kind)); }
std::optional<Act::Kind> act_named(std::string_view name);

// An application's latest act of each of the two sorts.
struct Acts {
  std::optional<Act> of_hold;   // a hold, a release or a cancellation
  std::optional<Act> of_order;  // a promotion or its end

  std::optional<Act>& place_of(const Act& act) { return act.is_about_order() ? of_order : of_hold; }
  // The hold or cancellation in force, or null.
  const Act* hold() const { return of_hold && of_hold->kind != Act::Kind::Release ? &*of_hold : nullptr; }
  // When it was promoted. Zero if it is not.
  Time promoted() const { return of_order && of_order->kind == Act::Kind::Promote ? of_order->time : Time(); }
  bool operator==(const Acts&) const = default;
};

using ActsPtr = std::shared_ptr<const Acts>;

}  // namespace troupe
