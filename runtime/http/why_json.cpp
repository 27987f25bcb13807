#include "runtime/http/json_views.hpp"
#include "runtime/why/wording.hpp"

namespace troupe {
namespace {

void put_gap(Json& object, const Reason& reason) {
  const Reason::Gap& gap = *reason.gap;
  if (gap.resource) object["resource"] = name_of(*gap.resource);
  object["limit"] = saturated(gap.limit);
  if (reason.code != Reason::Code::NeverFits) object["used"] = saturated(gap.used);
  object["asked"] = saturated(gap.asked);
  object["missing"] = saturated(gap.missing());
}

Json reason_json(const SharedReason& shared) {
  const Reason& reason = *shared.reason;
  Json object{{"code", name_of(reason.code)}, {"message", sentence_of(reason)}, {"asks", shared.asks}};
  put(object, "help", remedy_for(reason));
  put(object, "queue", reason.queue);
  put(object, "user", reason.user);
  put(object, "group", reason.group);
  put(object, "node", reason.node);
  if (reason.gap) put_gap(object, reason);
  for (const auto& [obstacle, count] : reason.nodes) object["nodes"][std::string(name_of(obstacle))] = count;
  for (const Holder& holder : shared.holders) {
    object["holders"].push_back({{"applicationID", holder.application}, {"used", saturated(holder.amount)}});
  }
  if (reason.gang) {
    object["placed"] = reason.gang->placed;
    object["needed"] = reason.gang->needed;
  }
  if (reason.until != never) object["deadline"] = unix_nanos(reason.until);
  return object;
}

}  // namespace

Json explanation_json(const Explanation& explanation) {
  Json object{{"applicationID", explanation.application}, {"queueName", explanation.queue}, {"reasons", Json::array()}};
  for (const SharedReason& each : explanation.reasons) object["reasons"].push_back(reason_json(each));
  if (explanation.position > 0) {
    object["position"] = explanation.position;
    object["waitingInQueue"] = explanation.waiting_in_queue;
  }
  return object;
}

Json waiting_json(const std::map<Reason::Code, WaitingTotal>& totals) {
  Json list = Json::array();
  for (const auto& [code, total] : totals) {
    list.push_back({{"code", name_of(code)}, {"applications", total.applications}, {"asks", total.asks}});
  }
  return list;
}

}  // namespace troupe
