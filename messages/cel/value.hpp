#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <variant>

#include <absl/time/time.h>

#include "messages/quantity.hpp"
#include "messages/time.hpp"

// The values of the Common Expression Language. They own nothing: they point into a Context or into the device.
namespace troupe::cel {

class Value;
struct Entry;

using Int = std::int64_t;
using Uint = std::uint64_t;
using Text = std::string_view;  // UTF-8
using Timestamp = absl::Time;

// A type whose values are equal exactly when their texts are.
template <class Tag>
struct Textual {
  Text text;

  bool operator==(const Textual&) const = default;
};

// An error is a value, because `&&`, `||`, `all` and `exists` may absorb it.
using Error = Textual<struct ErrorTag>;
using Bytes = Textual<struct BytesTag>;
using Type = Textual<struct TypeTag>;
using Semver = Textual<struct SemverTag>;  // valid, and without build metadata
using Url = Textual<struct UrlTag>;        // valid
using Ip = Textual<struct IpTag>;          // 4 or 16 bytes
using Cidr = Textual<struct CidrTag>;      // those of an Ip, and one for the length of the prefix
using Format = Textual<struct FormatTag>;  // its name

struct Null {
  bool operator==(const Null&) const = default;
};

struct Quantity {
  Nanos nanos = 0;

  bool operator==(const Quantity&) const = default;
};

struct List {
  const Value* first = nullptr;
  std::size_t size = 0;

  std::span<const Value> items() const;
};

struct Map {
  const Entry* first = nullptr;  // ordered by key
  std::uint32_t size = 0;
  bool of_domains = false;  // a missing key gives an empty map

  std::span<const Entry> entries() const;
};

struct Optional {
  const Value* value = nullptr;
};

class Value {
 public:
  using Variant = std::variant<Null, Error, bool, Int, Uint, double, Text, Bytes, List, Map, Optional, Type, Timestamp,
                               Duration, Quantity, Semver, Url, Ip, Cidr, Format>;

  Value() = default;
  template <class T>
    requires std::is_constructible_v<Variant, std::in_place_type_t<T>, T>
  Value(T held) : held_(std::in_place_type<T>, held) {}

  template <class T>
  bool is() const {
    return std::holds_alternative<T>(held_);
  }
  template <class T>
  const T& as() const {
    return std::get<T>(held_);
  }
  // Null if it is of another type.
  template <class T>
  const T* get() const {
    return std::get_if<T>(&held_);
  }

  const Variant& variant() const { return held_; }
  Text type_name() const;
  // The bytes of a string or of a Textual; else none.
  Text bytes() const;

 private:
  Variant held_;
};

struct Entry {
  Value key;
  Value value;
};

inline std::span<const Value> List::items() const { return {first, size}; }
inline std::span<const Entry> Map::entries() const { return {first, size}; }

// By a type's place in Value::Variant.
std::span<const Text> type_names();

}  // namespace troupe::cel
