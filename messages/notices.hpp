#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "messages/admission.hpp"
#include "messages/application_state.hpp"
#include "messages/node.hpp"
#include "messages/reasons.hpp"
#include "messages/round_records.hpp"

// Notices are what the scheduler tells a shim, its adapter to a resource manager such as Kubernetes. Every string_view
// here refers to a literal, or to text that its notice keeps alive.
namespace troupe {

struct NodeVerdict {
  std::string node;
  std::string refusal;  // empty if accepted
};

struct ApplicationVerdict {
  std::string application;
  std::string refusal;       // empty if accepted
  bool whole_gangs = false;  // its queue places gangs whole
};

struct StateChange {
  std::string application;
  ApplicationState state{};
  Time time;
  std::string_view message;
};

struct Placed {
  AskPtr ask;
  NodeRef node;
  bool backfilled = false;  // its application was lent room that is set aside for a waiting gang
  AdmissionPtr admission;   // null unless its application has `stores_admission`
};

struct Released {
  // The protocol has no type for these, so they are sent as Timeout.
  enum class Cause : std::uint8_t {
    OfItsType,
    Overran,  // its troupe/maxRuntime
    Spare,    // a placeholder whose member is placed without it
    Held,     // a placeholder of a held gang
    Cancelled,
  };

  AskPtr ask;
  Termination type{};
  std::string_view message;
  Cause cause = Cause::OfItsType;
  EvictionPtr eviction;  // set if it makes way for other work, or for a quota

  bool timed_out() const { return type == Termination::Timeout && cause == Cause::OfItsType; }
};

struct AskRefused {
  AskPtr ask;
  std::string reason;
};

// Sent whenever the reason changes for which an ask with traits waits. The gRPC protocol cannot carry it.
struct AskWaits {
  AskPtr ask;
  ReasonPtr reason;
  NodeRef nominated;        // the node on which it waits for its victims, if it does
  bool wants_node = false;  // whether a new node would let it run
};

// An allocation is put under notice of eviction, or is spared. The gRPC protocol cannot carry it.
struct EvictionNotice {
  AskPtr ask;
  EvictionPtr eviction;  // null: it is called off
};

using Notice =
    std::variant<NodeVerdict, ApplicationVerdict, StateChange, Placed, Released, AskRefused, AskWaits, EvictionNotice>;

struct Notices {
  std::string partition;
  std::vector<Notice> items;
  bool partition_unknown = false;
  std::size_t inputs_done = 0;  // inputs whose round has ended; the runtime may accept that many more
  RoundRecords round_records;   // for the runtime's events and metrics; never sent to the shim
};

// A new registration has begun: notices that were not sent are void.
struct StartedOver {};

}  // namespace troupe
