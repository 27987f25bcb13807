#pragma once

#include <memory>
#include <variant>

#include "actors/planner/draft/application_draft.hpp"
#include "actors/planner/draft/running_gang.hpp"
#include "actors/planner/model/cluster_model.hpp"

// What a Draft writes down before each change while a checkpoint is open, so that it can take the change back.
namespace troupe::undo {

// A part of the draft or of the model, and the value that it had.
template <class Value>
struct Saved {
  Value* place;
  std::unique_ptr<Value> value;
};

struct Room {
  NodeSlot node = 0;
  std::unique_ptr<NodeRoom> room;
  bool list_was_fresh = false;
};

struct Taken {
  NodeSlot node = 0;
  const Resources* size;
  AskPtr placed_form;  // owns the size, if the ask has such a form
};

// The placed forms of one application's asks that a trial supposes.
struct Supposed {
  Resources total;
  bool any_grew = false;
};

struct Constraints {
  NodeSlot node = 0;
  AllocationTraits before;
};

struct Victim {
  Evictable* victim;
};

struct WholeGang {
  RunningGang* gang;
  QueueId queue;
};

// How a trial has changed the devices that filters allow.
struct DeviceView {
  std::uint64_t holders_before = 0;
  Resources ceiling;
};

using Entry =
    std::variant<Victim, WholeGang, Constraints, Room, Saved<QueueDraft>, Saved<LimitDraft>, Saved<ApplicationDraft>,
                 Saved<FirstGang>, Saved<NodeRef>, Saved<Supposed>, Saved<DeviceView>, Taken>;

}  // namespace troupe::undo
