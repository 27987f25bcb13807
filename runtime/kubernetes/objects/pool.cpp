#include "runtime/kubernetes/objects/pool.hpp"

#include <tuple>

namespace troupe::kube {
namespace {

template <class... Parts>
std::size_t hash_of(const Parts&... parts) {
  return absl::Hash<std::tuple<const Parts&...>>()(std::tie(parts...));
}

}  // namespace

std::size_t PoolHash::operator()(const Traits& traits) const {
  return hash_of(traits.constraints, traits.scope, traits.labels, traits.terminating, traits.attachments);
}

std::size_t PoolHash::operator()(const Membership& member) const {
  return hash_of(member.application, member.queue, member.user, member.groups, member.task_group, member.gang,
                 member.policy_parameters, member.priority_class, member.image_pull_secrets, member.owner.uid);
}

std::size_t PoolHash::operator()(const Gang& gang) const { return hash_of(gang.text); }

std::size_t PoolHash::operator()(const NotScheduled& condition) const {
  return hash_of(condition.reason, condition.message);
}

}  // namespace troupe::kube
