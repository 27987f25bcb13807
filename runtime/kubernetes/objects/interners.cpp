#include "runtime/kubernetes/objects/interners.hpp"

#include <tuple>

namespace troupe::kube {
namespace {

template <class... Parts>
std::size_t hash_of(const Parts&... parts) {
  return absl::Hash<std::tuple<const Parts&...>>()(std::tie(parts...));
}

}  // namespace

std::size_t InternerHash::operator()(const Traits& traits) const {
  return hash_of(traits.constraints, traits.scope, traits.labels, traits.terminating, traits.overdue,
                 traits.attachments, traits.deadline.count(), traits.claims);
}

std::size_t InternerHash::operator()(const ApplicationInfo& app_info) const {
  return hash_of(app_info.application, app_info.queue, app_info.user, app_info.groups, app_info.task_group,
                 app_info.gang, app_info.policy_parameters, app_info.priority_class, app_info.image_pull_secrets,
                 app_info.owner.uid, app_info.workload);
}

std::size_t InternerHash::operator()(const Gang& gang) const { return hash_of(gang.text); }

std::size_t InternerHash::operator()(const NotScheduled& condition) const {
  return hash_of(condition.reason, condition.message);
}

SharedLabels Interners::share_labels(Tags tags) {
  SharedLabels::List list;
  list.reserve(tags.size());
  for (auto& label : tags) list.push_back(labels.share(std::move(label)));
  return SharedLabels(label_lists.share(std::move(list)));
}

}  // namespace troupe::kube
