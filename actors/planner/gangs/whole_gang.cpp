#include "actors/planner/gangs/whole_gang.hpp"

#include "actors/planner/gangs/pack_now.hpp"

namespace troupe {
namespace {

using Access = Protection::Access;

Access access_of(const ApplicationDraft& application, const WaitingGang& waiting, const Protection* protection) {
  const Resources& total = waiting.gang().total;
  if (!waiting.can_start() || !application.fits_quotas(total)) return Access::None;
  return protection == nullptr ? Access::Full
                               : protection->access_for(application, waiting.spokesman(), total, waiting.deadline());
}

}  // namespace

bool may_place_whole_gang(const ApplicationDraft& application, const WaitingGang& waiting, const Protection* protection,
                          Draft& draft) {
  const Access access = access_of(application, waiting, protection);
  return access != Access::None && waiting.may_fit_now(draft, access == Access::Spare ? &protection->held() : nullptr);
}

bool await_place(const ApplicationDraft& application, const WaitingGang& waiting, Draft& draft, Triggers& triggers) {
  if (!waiting.can_start()) return true;
  if (application.fits_quotas(waiting.gang().total)) return waiting.await_room(draft, triggers);
  await_quota(application, waiting.gang().total, {}, triggers);
  return true;
}

bool place_whole_gang(ApplicationDraft& application, const WaitingGang& waiting, Protection* protection, Draft& draft) {
  const Access access = access_of(application, waiting, protection);
  if (access == Access::None) return false;
  const auto packing = access == Access::Spare
                           ? pack_now(draft, waiting, &protection->held(), protection->spare_flavor_quota(application))
                           : pack_now(draft, waiting, nullptr, FlavorQuota(application));
  if (!packing) return false;
  for (const auto& [member, node] : *packing) {
    if (protection != nullptr) protection->charge(application, member->ask->size(), node, access);
    draft.grant(application, *member, node);
  }
  return true;
}

}  // namespace troupe
