#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "messages/node.hpp"
#include "runtime/base/json_writer.hpp"

namespace troupe {

// Which pods a node takes now.
struct NodeStatus {
  enum class State : std::uint8_t {
    Open,
    Tainted,        // those that tolerate its taints
    Reserved,       // the ask that has reserved it
    Full,           // none until one of its pods ends
    Unschedulable,  // none, but for those that tolerate its condition or require it
  };

  State state = State::Open;
  std::string cause;  // why it is unschedulable, or the keys of its taints

  bool schedulable() const { return state != State::Unschedulable; }
};

inline constexpr auto node_state_names =
    std::to_array<std::string_view>({"open", "tainted", "reserved", "full", "unschedulable"});

NodeStatus node_status(const NodeRoom& room);
// The fields `state` and `cause`.
void put_node_status(JsonWriter& json, const NodeStatus& status);

}  // namespace troupe
