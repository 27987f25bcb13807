#include "actors/planner/walk/triggers.hpp"

#include "actors/planner/draft/draft.hpp"
#include "actors/planner/model/devices/device_filter.hpp"

namespace troupe {

void await_headroom(const QueueDraft& leaf, const Resources& size, const Resources& held, Triggers& triggers) {
  const QueueDraft* queue = &leaf;
  while (queue->parent() != nullptr && queue->has_own_headroom(size, held)) queue = queue->parent();
  const QueueId id = queue->offer().id;
  for (const auto& left : queue->headroom()) {
    const Resources::Entry wanted(left.type(), size[left.type()]);
    if (Resources{wanted}.within({left})) continue;
    const auto has_enough = [id, wanted](Draft& draft) {
      return draft.model().queues.find(id) == nullptr || Resources{wanted}.within(draft.queue(id).headroom());
    };
    const QueueSettingsPtr& settings = queue->offer().settings;
    // The root's headroom also grows with the nodes.
    triggers.emplace_back(TestTrigger{{settings.get(), wanted.type(), wanted.amount()},
                                      settings,
                                      has_enough,
                                      queue->parent() == nullptr ? QueueId{} : id});
    return;
  }
  triggers.emplace_back(Subject(id));  // it lacks what is held for asks that await victims
}

void await_quota(const ApplicationDraft& application, const Resources& size, const Resources& held,
                 Triggers& triggers) {
  if (application.within_limits(size, held)) {
    await_headroom(application.leaf(), size, held, triggers);
    return;
  }
  for (std::size_t index = 0; index < application.limits().size(); ++index) {
    if (!size.within(application.limits()[index]->headroom))
      triggers.emplace_back(Subject(application.entry().charges.limits[index]));
  }
}

void await_slot(const QueueDraft& leaf, Triggers& triggers) {
  for (const QueueDraft* queue = &leaf; queue != nullptr; queue = queue->parent()) {
    if (!queue->has_own_application_slot()) triggers.emplace_back(Subject(queue->offer().id));
  }
}

void await_slot(const ApplicationDraft& application, Triggers& triggers) {
  await_slot(application.leaf(), triggers);
  for (std::size_t index = 0; index < application.limits().size(); ++index) {
    if (!application.limits()[index]->has_application_slot())
      triggers.emplace_back(Subject(application.entry().charges.limits[index]));
  }
}

void await_any_quota(const ApplicationDraft& application, Triggers& triggers) {
  for (const QueueDraft* queue = &application.leaf(); queue->parent() != nullptr; queue = queue->parent()) {
    if (!queue->max().empty()) triggers.emplace_back(Subject(queue->offer().id));
  }
  for (const LimitId limit : application.entry().charges.limits) triggers.emplace_back(Subject(limit));
}

void await_room(const ApplicationDraft& application, const AskPtr& ask, const NodeFilter& filter,
                const FlavorQuota& flavors, RoomTrigger::When when, Triggers& triggers) {
  if (filter.devices() != nullptr || !flavors.limits_nothing()) await_any_quota(application, triggers);
  RoomTrigger room{ask->shape, when};
  if (!filter.passes_all()) room = {ask->shape, when, ask, flavors, filter.kind(), filter.depends_on_allocations()};
  if (const SelectedNodes* selected = filter.selected(); selected != nullptr && selected->labels.size() == 1)
    room.label = selected->labels.front();
  triggers.emplace_back(std::move(room));
}

// A gang's domain moves with its members. Shared devices are kept for reservations on other nodes, and a selector's
// error on one node rules out all.
bool can_await_room(const Ask& ask, const NodeFilter& filter, const Draft& draft) {
  const DeviceFilter* devices = filter.devices();
  return ask.required_node.empty() && draft.gang_with_topology(ask) == nullptr &&
         (devices == nullptr || (!devices->error() && !draft.model().constraints.devices().has_shared_pools()));
}

}  // namespace troupe
