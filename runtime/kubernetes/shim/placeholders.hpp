#pragma once

#include <memory>
#include <string>

#include "runtime/kubernetes/shim/context.hpp"
#include "runtime/kubernetes/shim/pod_terminator.hpp"

namespace troupe::kube {

// A refusal of placeholders counts as lasting after this long, on top of the WriteQueue's own retries.
inline constexpr Duration lasting_refusal = std::chrono::seconds(3);

// The task groups that a submission's originator declares. Null if it declares none.
const Gang* task_groups_of(const Submission& submission);
// Whether the placeholder no longer holds room for its gang.
bool is_unusable(const TrackedPod& placeholder, const Store& store);
Event gang_event(bool warning, std::string action, std::string note);

// Creates the placeholder pods that a gang wants, and deletes every one that no gang needs.
class Placeholders {
 public:
  Placeholders(Context& context, PodTerminator& terminator) : context_(context), terminator_(terminator) {}

  // Keeps a placeholder if its task group has fewer than `wanted`, and otherwise deletes it.
  void adopt(TrackedApplication& app, const TrackedPodPtr& tracked, const Headcount& wanted);
  void drop(TrackedApplication& app, const TrackedPod& tracked);
  // Creates placeholders until each task group has as many as `wanted`. It creates none while the gang backs off.
  void provide(TrackedApplication& app, const Headcount& wanted);
  // Deletes the application's placeholders, and cancels those that are not created yet.
  void delete_all(TrackedApplication& app);

 private:
  // One placeholder that is to be created.
  struct Order {
    TrackedApplicationPtr app;
    std::weak_ptr<Submission> submission;
    const TaskGroup* group = nullptr;  // lives as long as the submission
    std::string name;

    bool wanted() const;
  };

  bool may_create(TrackedApplication& app);
  void create(const Order& order);
  bool handle_answer(const Order& order, const Answer& answer);
  void back_off(TrackedGang& gang);

  Context& context_;
  PodTerminator& terminator_;
};

}  // namespace troupe::kube
