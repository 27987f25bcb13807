#include "tests/system/world/controller.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace troupe::system_simulation {

Controller::Controller(Job job, Agenda& agenda, ApiServer& api)
    : job_(std::move(job)),
      agenda_(agenda),
      api_(api),
      completions_left_(job_.completions - job_.pods),
      replacements_left_(job_.retries) {
  api_.add_observer(*this);
  if (job_.has_budget) api_.put(kube::Kind::DisruptionBudget, budget_manifest(job_));
  if (const auto kind = job_.pod_group_kind()) {
    agenda_.after(job_.group_delay, [this, kind] {
      if (!deleted_) api_.put(*kind, pod_group_manifest(job_));
    });
  }
  if (job_.owner == Owner::DaemonSet) {
    for (const auto& [name, node] : api_.nodes()) observe_node(node);
    return;
  }
  slots_.resize(static_cast<std::size_t>(job_.pods));
  for (int slot = 0; slot < (job_.owner == Owner::Spark ? 1 : job_.pods); ++slot) {
    fill(static_cast<std::size_t>(slot), job_.stagger * slot);
  }
}

void Controller::delete_job() {
  deleted_ = true;
  for (const Pod& pod : api_.pods()) {
    if (pod.job == &job_ && !pod.placeholder) api_.delete_gracefully(pod);
  }
  api_.remove(kube::Kind::DisruptionBudget, job_.ns, job_.name);
  if (const auto kind = job_.pod_group_kind()) api_.remove(*kind, job_.ns, job_.name);
}

void Controller::wake() {
  agenda_.after({}, [this] { reconcile(); });
}

void Controller::fill(std::size_t slot, Duration delay) {
  slots_[slot].due = agenda_.now() + delay;
  agenda_.after(delay, [this] { reconcile(); });
}

void Controller::reconcile() {
  for (std::size_t slot = 0; slot < slots_.size() && !deleted_; ++slot) {
    if (slots_[slot].due <= agenda_.now()) create(slot);
  }
}

void Controller::create(std::size_t slot) {
  const bool is_executor = job_.owner == Owner::Spark && slot > 0;
  if (is_executor && !slots_[0].pod->active()) return;
  const Role role = job_.leader && slot == 0 ? Role::Leader : Role::Worker;
  const bool keeps_name = job_.owner == Owner::StatefulSet || slots_[slot].pod == nullptr;
  Pod pod{
      .name = keeps_name ? fmt::format("{}-{}", job_.name, slot) : fmt::format("{}-{}-{}", job_.name, slot, created_),
      .job = &job_,
      .role = role,
      .size = job_.size_of(role),
      .needs = job_.needs,
      .owner_pod = is_executor ? slots_[0].pod->uid : ""};
  if (job_.owner == Owner::DaemonSet) {
    if (!api_.nodes().at(slots_[slot].node).exists) return;
    pod.needs = {.node = slots_[slot].node, .tolerates = true};
  }
  Json manifest = pod_manifest(pod);
  const bool gated = job_.gate > Duration() && created_ + 1 == job_.pods;
  if (gated) manifest["spec"]["schedulingGates"][0]["name"] = "example.org/gate";
  const Pod* created = api_.create(std::move(pod), std::move(manifest));
  if (created == nullptr) return;
  ++created_;
  slots_[slot].pod = created;
  slots_[slot].due = never;
  if (gated) agenda_.after(job_.gate, [this, created] { api_.ungate(*created); });
  if (!job_.ours()) schedule_foreign(*created);
}

// The other scheduler takes the first node with room. If the job has a delay, it nominates the node for that long.
void Controller::schedule_foreign(const Pod& pod) {
  if (const auto node = api_.nodes().find(job_.node); node != api_.nodes().end() && node->second.exists) {
    api_.bind(pod, job_.node);
    return;
  }
  const auto has_room = [this, &pod](const Node& node) {
    return node.exists && pod.size.fits_in(node.capacity - api_.used_on(node.name));
  };
  for (const auto& [name, node] : api_.nodes()) {
    if (!has_room(node)) continue;
    if (job_.delay > Duration()) api_.nominate(pod, name);
    agenda_.after(job_.delay, [this, &pod, has_room, chosen = &node] {
      if (pod.waits() && has_room(*chosen)) api_.bind(pod, chosen->name);
      if (pod.waits()) api_.delete_gracefully(pod);
    });
    return;
  }
  api_.delete_gracefully(pod);
}

void Controller::replace(std::size_t slot) {
  if (replacements_left_-- > 0) {
    fill(slot, job_.delay);
  } else {
    agenda_.after({}, [this] { delete_job(); });
  }
}

void Controller::observe(const Pod& pod, PodEvent event) {
  if (deleted_) return;
  const auto is_overdue = [this](const Slot& slot) { return slot.due <= agenda_.now(); };
  if (event == PodEvent::Freed && std::ranges::any_of(slots_, is_overdue)) wake();
  const auto slot = static_cast<std::size_t>(std::ranges::find(slots_, &pod, &Slot::pod) - slots_.begin());
  if (slot == slots_.size() || !job_.has_controller()) return;
  if (job_.owner == Owner::Spark && slot == 0) {
    for (std::size_t executor = 1; executor < slots_.size(); ++executor) {
      if (event == PodEvent::Started) fill(executor, job_.delay + job_.stagger * executor);
      if (event == PodEvent::Left && pod_in(executor) != nullptr) {
        agenda_.after({}, [this, executor] { api_.delete_gracefully(*pod_in(executor)); });
      }
    }
  } else if (job_.restarts_always()) {
    if (event == PodEvent::Freed) agenda_.after({}, [this, &pod] { api_.delete_gracefully(pod); });
    if (event == PodEvent::Gone) replace(slot);
  } else if (event == PodEvent::Left && pod.ending != Ending::Succeeded) {
    replace(slot);
  } else if (event == PodEvent::Left && completions_left_-- > 0) {
    fill(slot, job_.delay);
  }
}

void Controller::observe_node(const Node& node) {
  if (job_.owner != Owner::DaemonSet || deleted_) return;
  const auto found = std::ranges::find(slots_, node.name, &Slot::node);
  if (found != slots_.end()) {
    if (!node.exists && found->pod != nullptr && found->pod->waits())
      agenda_.after({}, [this, pod = found->pod] { api_.delete_gracefully(*pod); });
    wake();
  } else if (node.exists) {
    slots_.push_back({.node = node.name});
    ++replacements_left_;
    fill(slots_.size() - 1, {});
  }
}

}  // namespace troupe::system_simulation
