#include "actors/partition/application_directory.hpp"

namespace troupe {
namespace {

const ApplicationOfferPtr& empty_offer() {
  static const auto offer = std::make_shared<const ApplicationOffer>();
  return offer;
}

}  // namespace

ApplicationEntry& ApplicationDirectory::add(ApplicationSpecPtr spec, QueueEntry& queue) {
  const ApplicationId id = ids_.next();
  Charges charges = allowances_.join(queue, spec->user.name, Allowances::choose_group(queue, spec->user));
  ApplicationEntry& application = entries_[id] = {id, std::move(spec), &queue, empty_offer(), std::move(charges)};
  by_name_.emplace(application.spec->name, &application);
  return application;
}

void ApplicationDirectory::unname(const ApplicationEntry& application) {
  const auto named = by_name_.find(application.spec->name);
  if (named != by_name_.end() && named->second == &application) by_name_.erase(named);
}

void ApplicationDirectory::erase(ApplicationEntry& application) {
  unname(application);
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
  application.offer = std::move(offer);
}

void ApplicationDirectory::charge_anew() {
  const Allowances before = std::exchange(allowances_, {});  // kept alive for the old charges
  for (auto& [id, application] : entries_) {
    application.charges = allowances_.rejoin(*application.queue, application.spec->user, application.charges,
                                             application.offer->holds_user_slot);
    Allowances::exchange(application.charges, *empty_offer(), *application.offer);
  }
}

}  // namespace troupe
