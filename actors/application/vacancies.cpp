#include "actors/application/vacancies.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "messages/placed_ask.hpp"

namespace troupe {
namespace {

// The partition numbers the shim's asks from 1. A vacancy's ID has the top bit set, so that it is none of those.
AskId vacancy_id(ApplicationId owner, std::uint32_t number) {
  constexpr std::uint64_t top_bit = std::uint64_t{1} << 63U;
  constexpr std::uint32_t numbers = 1U << 24U;
  return AskId{top_bit | (static_cast<std::uint64_t>(owner) * numbers + number % numbers)};
}

}  // namespace

Vacancy& Vacancies::add(const AskPtr& model, std::string group, Time now) {
  ++opened_;
  auto ask = std::make_shared<const Ask>(Ask{.key = fmt::format("{}/vacancy-{}", model->application, opened_),
                                             .application = model->application,
                                             .task_group = std::move(group),
                                             .shape = model->shape,
                                             .priority = model->priority,
                                             .placeholder = true,
                                             .may_be_preempted = true,
                                             .vacancy = true,
                                             .created = now,
                                             .id = vacancy_id(model->owner, opened_),
                                             .owner = model->owner,
                                             .queue = model->queue,
                                             .flavored = model->flavored});
  return vacancies_.emplace_back(
      Vacancy{.ask = std::move(ask), .model = waiting_form_of(model), .until = later(now, vacancy_lifetime)});
}

void Vacancies::open(const AskPtr& lost, NodeRef node, Time now) {
  Vacancy& vacancy = add(lost, lost->task_group, now);
  vacancy.holds_quota = true;
  vacancy.node = std::move(node);
  if (vacancy.node) node_changes_.push_back({vacancy.node, to_node::Occupy{vacancy.allocation()}});
}

void Vacancies::open_unseen(const AskPtr& model, std::string group, Time now, Time until) {
  add(model, std::move(group), now).until = until;
}

void Vacancies::move(AskId vacancy, NodeRef node) {
  const auto found = std::ranges::find(vacancies_, vacancy, [](const Vacancy& each) { return each.ask->id; });
  if (found == vacancies_.end()) return;
  vacate(*found);
  found->node = std::move(node);
  found->holds_quota = true;
}

void Vacancies::recharge(AskId vacancy, const NodeRef& node, const FlavorsPtr& flavors) {
  const auto found = std::ranges::find(vacancies_, vacancy, [](const Vacancy& each) { return each.ask->id; });
  if (found == vacancies_.end() || found->node != node) return;
  found->ask = charged_for(std::move(found->ask), flavors);
  node_changes_.push_back({node, to_node::Occupy{found->allocation()}});
}

void Vacancies::end(AskId vacancy) {
  const auto found = std::ranges::find(vacancies_, vacancy, [](const Vacancy& each) { return each.ask->id; });
  if (found == vacancies_.end()) return;
  vacate(*found);
  vacancies_.erase(found);
}

bool Vacancies::end_one_without_room(const std::string& group) {
  const auto found = std::ranges::find_if(
      vacancies_, [&](const Vacancy& each) { return !each.node && each.ask->task_group == group; });
  if (found == vacancies_.end()) return false;
  vacancies_.erase(found);
  return true;
}

Shortfall Vacancies::trim(Shortfall lack, Time now) {
  for (Vacancy& vacancy : vacancies_) {
    if (vacancy.until > now && lack.take(vacancy.ask->task_group)) continue;
    vacate(vacancy);
    vacancy.ask = nullptr;
  }
  std::erase_if(vacancies_, [](const Vacancy& each) { return !each.ask; });
  return lack;
}

void Vacancies::vacate(Vacancy& vacancy) {
  if (vacancy.node) node_changes_.push_back({std::exchange(vacancy.node, nullptr), to_node::Vacate{vacancy.ask->id}});
}

void Vacancies::add_to(ResourceTotals& totals) const {
  for (const Vacancy& vacancy : vacancies_) {
    if (!vacancy.holds_quota) continue;
    totals.allocated += vacancy.ask->charge();
    if (!vacancy.node) totals.off_nodes += vacancy.ask->charge();
  }
}

void Vacancies::add_to(ApplicationView& view) const {
  view.vacancies = all();
  for (const Vacancy& vacancy : vacancies_) {
    if (vacancy.node) view.allocations.push_back({vacancy.allocation(), vacancy.node});
  }
}

}  // namespace troupe
