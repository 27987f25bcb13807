#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "messages/act.hpp"
#include "messages/application_state.hpp"
#include "messages/shape.hpp"
#include "messages/time.hpp"

// What the history keeps. A run is one life of an application, from its submission to its end. A time of zero stands
// for "not yet".
namespace troupe::history {

// The time at which the run was first seen, in microseconds since 1970, raised as far as needed to be unique.
using RunId = std::int64_t;

// One stretch of a run's life, up to the next.
struct Stretch {
  Time time;
  std::string state;
  std::string status;
  std::string reason;  // the code of why it waits, if that is known
  std::string message;
};

// A run's real pods of one task group and size.
struct Part {
  std::string task_group;
  Shape size;
  std::int64_t peak = 0;  // the most that ran at once
  double seconds = 0;     // for which those that have ended ran, added up
  std::int64_t running = 0;
};

struct Run {
  RunId id = 0;
  std::string partition;
  std::string application;
  std::string queue;
  std::string user;
  std::string space;
  Time submitted;
  Time started;  // its first real pod
  Time stopped;  // its last one so far
  Time ended;
  std::string outcome;
  std::string cause;
  std::int64_t pods = 0;     // real ones
  std::int64_t evicted = 0;  // placeholders too

  std::vector<Stretch> timeline;
  std::vector<Part> parts;
  bool is_gang = false;
  std::int32_t priority = 0;  // of its first pod
  Duration max_runtime{};
  std::string topology;
  std::int64_t next_pod = 0;
  bool timed_out = false;         // a placeholder of its has
  bool last_was_evicted = false;  // of the real pods that ran
  std::vector<Act> acts;          // the oldest first
};

struct PodEviction {
  std::string cause;        // a clause
  std::string application;  // for which it went, if it was preempted for one pod
  std::string queue;
  std::string pod;
};

struct Pod {
  std::int64_t number = 0;  // within its run
  std::string key;
  std::string name;  // `namespace/name`; empty if the shim gives none
  std::string node;
  std::string task_group;
  Shape charge;
  Time asked;
  Time started;
  Time ended;
  Time counted;             // its usage up to here is in the ledger
  Time missing_since;       // the scheduler has started over, and the shim has not reported it again
  std::string_view ending;  // a literal
  std::unique_ptr<PodEviction> eviction;
  std::int32_t part = -1;  // none for a placeholder
  bool is_stored = false;
  bool is_stored_as_missing = false;
  bool changed = true;

  bool is_placeholder() const { return part < 0; }
  bool has_started() const { return started != Time(); }
  bool is_missing() const { return missing_since != Time(); }
};

// A run that had not ended when it was last stored, with the pods that had not.
struct OpenRun {
  Run run;
  std::vector<Pod> pods;
};

// What a process takes over from the one that wrote before it.
struct Inheritance {
  std::vector<OpenRun> runs;
  Time alive;  // when that process last wrote; zero if there was none
  RunId last_id = 0;
};

}  // namespace troupe::history
