#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "messages/shape.hpp"
#include "messages/time.hpp"

namespace troupe::what_if {

struct Subject {
  std::string key;  // of its ask: on Kubernetes, the pod's UID
  std::string pod;  // what people know it by
  std::string application;
  std::string queue;
};

// What becomes of one pod.
struct Fate {
  Subject subject;
  std::string node;  // on which it starts or runs
  std::string why;   // it is evicted, waits or fails
  Duration after{};  // from the changes
  bool submitted = false;
  bool rejected = false;  // it waits or fails because its application is not admitted
  Shape size;             // only of one that runs
};

struct Victim {
  Fate fate;
  std::optional<Subject> preemptor;
  std::optional<Fate> replacement;  // of the pod that its controller creates in its place
};

struct Outcome {
  Time time;  // of the copy
  Duration within{};
  // Each is in the order of time, and then of names.
  std::vector<Fate> started;
  std::vector<Victim> evicted;
  std::vector<Fate> waiting;
  std::vector<Fate> failed;
  std::vector<Fate> running;  // at the time of the copy, if the question asks for them
  std::vector<std::string> notes;
  // The sandbox. Freeing it takes a while, which need not come before the answer.
  std::shared_ptr<void> remains;  // must be dropped on the thread that made it
};

}  // namespace troupe::what_if
