#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "messages/requests.hpp"
#include "runtime/engine/gateway.hpp"
#include "runtime/kubernetes/objects/settings.hpp"
#include "runtime/kubernetes/shim/store.hpp"
#include "runtime/kubernetes/shim/write_queue.hpp"

namespace troupe::kube {

struct ShimOptions {
  std::function<std::shared_ptr<const Registration>()> registration;  // gives the configuration in force
  Duration completing_timeout{};
  PlaceholderSettings placeholder;
  Duration volume_bind_timeout = Settings().volume_bind_timeout;
  std::int64_t qps = 1;
  std::int64_t burst = 1;
  std::string instance;     // names this process in events
  Time configured = never;  // since when the configuration has been in force, if that is known from an earlier process
  std::uint64_t seed = 0;   // for placeholders' names, so it must differ from run to run
  std::string space;        // the scheduler's namespace; if empty, the ConfigMap of acts is only read
  Writes writes = Writes::All;
};

// What the shim has made of a pod.
struct PodStanding {
  std::string application;  // its name in the core; empty if the pod is in none
  std::string why;          // a sentence, if it waits and the cause is known
  bool rejected = false;    // it waits for another configuration
};

// The work that a shim has done, by how often it has looked at an object. Tests bound it, which needs no clock.
struct Visits {
  std::uint64_t pods = 0;
  std::uint64_t nodes = 0;
  std::uint64_t applications = 0;
};

struct Effects {
  std::vector<Request> requests;    // for the core, in this order
  std::vector<NumberedCall> calls;  // for the API server; pass each answer to take()
  Time next_step = never;           // when to step again if no input comes first
};

// Schedules the pods of a store with a core that is registered and empty. It has no socket and no clock.
class Shim {
 public:
  // The first step loads all that the store has, in one request.
  Shim(Store& store, ShimOptions options);
  Shim(const Shim&) = delete;
  Shim& operator=(const Shim&) = delete;
  ~Shim();

  // Notices and answers, like reloads and changes to the store, take effect in the next step.
  void take(Notices notices);
  void take(CallId id, Answer answer);

  Effects step(Time now);
  PodStanding standing_of(const std::string& uid) const;
  Visits visits() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace troupe::kube
