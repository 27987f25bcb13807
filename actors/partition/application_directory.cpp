#include "actors/partition/application_directory.hpp"

namespace troupe {
namespace {

const ApplicationOfferPtr& empty_offer() {
  static const auto offer = std::make_shared<const ApplicationOffer>();
  return offer;
}

SubjectPtr subject_of(const ApplicationEntry& application) {
  const ApplicationSpec& spec = *application.spec;
  return std::make_shared<const Subject>(
      Subject{spec.name, application.queue->settings->path, spec.user.name, application.charges.group});
}

}  // namespace

ApplicationEntry& ApplicationDirectory::add(ApplicationSpecPtr spec, QueueEntry& queue) {
  const ApplicationId id = ids_.next();
  Charges charges = allowances_.join(queue, spec->user.name, Allowances::choose_group(queue, spec->user));
  ApplicationEntry& application = entries_[id] = {id, std::move(spec), &queue, empty_offer(), std::move(charges)};
  application.subject = subject_of(application);
  by_name_.emplace(application.spec->name, &application);
  return application;
}

void ApplicationDirectory::unname(const ApplicationEntry& application) {
  const auto named = by_name_.find(application.spec->name);
  if (named != by_name_.end() && named->second == &application) by_name_.erase(named);
}

void ApplicationDirectory::erase(ApplicationEntry& application) {
  unname(application);
  count(*application.offer, -1);
  allowances_.leave(application.charges);
  entries_.erase(ApplicationId{application.id});
}

ApplicationEntry* ApplicationDirectory::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

ApplicationEntry* ApplicationDirectory::find(ApplicationId id) {
  const auto found = entries_.find(id);
  return found == entries_.end() ? nullptr : &found->second;
}

std::vector<ApplicationEntry*> ApplicationDirectory::all() {
  std::vector<ApplicationEntry*> applications;
  applications.reserve(entries_.size());
  for (auto& [id, application] : entries_) applications.push_back(&application);
  std::sort(applications.begin(), applications.end(), [](auto* left, auto* right) { return left->id < right->id; });
  return applications;
}

void ApplicationDirectory::take(ApplicationEntry& application, ApplicationOfferPtr offer) {
  Allowances::exchange(application.charges, *application.offer, *offer);
  count(*application.offer, -1);
  count(*offer, +1);
  application.offer = std::move(offer);
}

void ApplicationDirectory::count(const ApplicationOffer& offer, int sign) {
  allocations_ += sign * static_cast<std::int64_t>(offer.allocations);
  if (offer.state == ApplicationState::Running) running_ += sign;
  if (!offer.priorities.empty()) waiting_ += sign;
}

void ApplicationDirectory::fill(Standing& standing) const {
  standing.allocations = static_cast<std::size_t>(allocations_);
  standing.running_applications = static_cast<std::size_t>(running_);
  standing.waiting_applications = static_cast<std::size_t>(waiting_);
}

std::vector<std::pair<const ApplicationEntry*, SubjectPtr>> ApplicationDirectory::charge_anew() {
  std::vector<std::pair<const ApplicationEntry*, SubjectPtr>> regrouped;
  const Allowances before = std::exchange(allowances_, {});  // kept alive for the old charges
  for (ApplicationEntry* each : all()) {
    ApplicationEntry& application = *each;
    application.charges = allowances_.rejoin(*application.queue, application.spec->user, application.charges,
                                             application.offer->holds_user_slot);
    Allowances::exchange(application.charges, *empty_offer(), *application.offer);
    if (application.charges.group != application.subject->group) {
      regrouped.emplace_back(each, std::exchange(application.subject, subject_of(application)));
    }
  }
  return regrouped;
}

}  // namespace troupe
