#include "runtime/rest/shadow/shadow_routes.hpp"

#include "runtime/rest/answers.hpp"
#include "runtime/shadow/shadow_thread.hpp"

namespace troupe {
namespace {

std::string_view topic_name(shadow::Topic topic) { return shadow::topic_names.at(static_cast<std::size_t>(topic)); }

void write_report(JsonWriter& json, const shadow::Report& report) {
  json.field("since", report.since);
  json.field("looked", report.looked);
  json.field("scheduler", report.scheduler);
  json.field("schedulerProblem", report.scheduler_problem);
  json.field("pods", report.pods);
  json.key("differences").objects(report.differences, [&](const shadow::Difference& each) {
    json.key("kind").value(topic_name(each.topic));
    json.field("subject", each.subject);
    json.field("text", each.text);
    json.field("since", each.since);
    if (each.until != never) json.field("until", each.until);
  });
  json.key("totals").object([&] {
    for (const auto& [topic, count] : report.totals) json.field(topic_name(topic), count);
  });
}

}  // namespace

Routes shadow_routes(const shadow::ShadowThread* shadow) {
  const auto handler = [shadow](const RouteCall& /*call*/) {
    if (shadow == nullptr)
      throw HttpError(HttpError::not_found, "this scheduler is no shadow; start one with troupe kube --shadow");
    return json_answer([&](JsonWriter& json) { json.object([&] { write_report(json, *shadow->report()); }); });
  };
  return {{"GET", "/troupe/v1/shadow", handler, Route::Served::ByAll}};
}

}  // namespace troupe
