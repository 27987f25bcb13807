#include "runtime/rest/act_json.hpp"
#include "runtime/rest/troupe/troupe_json.hpp"
#include "runtime/wording/preemption_sentence.hpp"
#include "runtime/wording/remedy.hpp"
#include "runtime/wording/sentences.hpp"
#include "runtime/wording/start_sentence.hpp"

namespace troupe {
namespace {

void put_gap(JsonWriter& json, const Reason& reason) {
  const Reason::Gap& gap = *reason.gap;
  if (gap.resource) json.field("resource", name_of(*gap.resource));
  json.field("limit", saturated(gap.limit));
  if (reason.code != Reason::Code::NeverFits) json.field("used", saturated(gap.used));
  json.field("asked", saturated(gap.asked));
  json.field("missing", saturated(gap.missing()));
}

void put_preemption(JsonWriter& json, const PreemptionReport& report) {
  json.field("code", code_of(report));
  json.field("message", sentence_of(report));
  if (report.end_of_delay != never) json.field("deadline", report.end_of_delay);
  json.put("queue", report.guarantor);
  if (report.gap) {
    json.field("resource", name_of(*report.gap->resource));
    json.field("guaranteed", saturated(report.gap->limit));
    json.field("used", saturated(report.gap->used));
    json.field("asked", saturated(report.gap->asked));
  }
  if (report.victims > 0) json.field("victims", report.victims);
  json.put_objects("spared", report.shielded, [&](const auto& each) {
    const auto& [shield, shielded] = each;
    json.field("by", name_of(shield));
    json.field("pods", shielded.pods);
    json.field("applicationID", shielded.application);
    if (shielded.until != never) json.field("until", shielded.until);
  });
  json.put_objects("leaving", report.leaving, [&](const PreemptionReport::Leaving& each) {
    json.field("pod", each.pod);
    json.put("applicationID", each.application);
    json.field("nodeID", each.node);
    if (each.evict_at != never) json.field("evictAt", each.evict_at);
  });
}

void put_reason(JsonWriter& json, const SharedReason& shared) {
  const Reason& reason = *shared.reason;
  json.field("code", name_of(reason.code));
  json.field("message", sentence_of(reason));
  json.field("asks", shared.asks);
  json.put("help", remedy_for(shared));
  json.put("queue", reason.queue);
  json.put("user", reason.user);
  json.put("group", reason.group);
  json.put("node", reason.node);
  if (reason.gap) put_gap(json, reason);
  if (!reason.nodes.empty()) {
    json.key("nodes").object([&] {
      for (const auto& [obstacle, count] : reason.nodes) json.field(name_of(obstacle), count);
    });
  }
  json.put_objects("holders", shared.holders, [&](const Holder& holder) {
    json.field("applicationID", holder.application);
    json.field("used", saturated(holder.amount));
  });
  if (reason.gang) {
    json.field("placed", reason.gang->placed);
    json.field("needed", reason.gang->needed);
  }
  json.put("heldFor", reason.held_for);
  if (reason.estimated_start != never) json.field("estimatedStart", reason.estimated_start);
  if (reason.until != never) json.field("deadline", reason.until);
  if (shared.preemption) json.key("preemption").object([&] { put_preemption(json, *shared.preemption); });
}

void put_start(JsonWriter& json, const StartEstimate& start, const std::string& application) {
  if (start.time != never) json.field("estimatedStart", start.time);
  json.key("start").object([&] {
    json.field("message", sentence_of(start, application));
    json.put("unknown", name_of(start.unknown));
    json.put("applicationID", start.application);
  });
}

}  // namespace

void write_explanation(JsonWriter& json, const ApplicationRow& row, const Explanation& explanation,
                       const FairShares& shares) {
  json.object([&] {
    json.field("applicationID", explanation.application);
    json.field("queueName", explanation.queue);
    put_status(json, row);
    if (row.offer != nullptr) put_acts(json, row.offer->acts);
    json.key("reasons").objects(explanation.reasons, [&](const SharedReason& each) { put_reason(json, each); });
    if (explanation.start) put_start(json, *explanation.start, explanation.application);
    if (explanation.position == 0) return;
    shares.put_of_application(json, explanation.queue, row.spec->user.name);
    json.field("position", explanation.position);
    json.field("waitingInQueue", explanation.waiting_in_queue);
  });
}

}  // namespace troupe
