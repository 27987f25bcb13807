#pragma once

#include <string>

#include "runtime/kubernetes/shim/context.hpp"

namespace troupe::kube {

// Sees each bind through to a known outcome. The pod keeps its room until then.
class Binder {
 public:
  explicit Binder(Context& context) : context_(context) {}

  void start(const TaskPtr& task, std::string node);
  // The pod gives up its room, and asks again after a pause.
  void give_up(const TaskPtr& task, Event event);

 private:
  struct Attempt {
    TaskPtr task;
    std::uint32_t serial = 0;
    int unanswered = 0;  // calls that the server may still act on

    bool wanted() const;
  };

  void send(const Attempt& attempt);
  bool settles(const Attempt& attempt, const Answer& answer);
  void read_back(const Attempt& attempt, bool may_yet_land, const std::string& failure);
  void succeed(const TaskPtr& task);
  void fail(const TaskPtr& task, const std::string& failure);

  Context& context_;
};

// For a bind that has failed, or is only queued.
void call_off_bind(Task& task);

}  // namespace troupe::kube
