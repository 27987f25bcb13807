#include "runtime/rest/what_if/what_if_routes.hpp"

#include <chrono>
#include <future>
#include <memory>
#include <span>

#include <fmt/format.h>

#include "messages/duration_text.hpp"
#include "runtime/rest/answers.hpp"
#include "runtime/rest/rest_api.hpp"
#include "runtime/rest/what_if/question_reader.hpp"

namespace troupe {
namespace {

using what_if::Fate;

constexpr std::chrono::seconds longest_what_if(30);

void write_subject(JsonWriter& json, const what_if::Subject& subject) {
  json.field("pod", subject.pod);
  json.field("application", subject.application);
  json.field("queue", subject.queue);
}

std::int64_t whole_seconds(Duration duration) { return std::chrono::round<std::chrono::seconds>(duration).count(); }

void write_course(JsonWriter& json, const Fate& fate, bool has_time) {
  json.put("node", fate.node);
  json.put("why", fate.why);
  if (has_time) json.field("afterSeconds", whole_seconds(fate.after));
}

void write_fate(JsonWriter& json, const Fate& fate, bool has_time) {
  write_subject(json, fate.subject);
  write_course(json, fate, has_time);
  json.put("submitted", fate.submitted);
}

void write_victim(JsonWriter& json, const what_if::Victim& victim) {
  write_fate(json, victim.fate, true);
  if (const auto& whom = victim.preemptor) json.key("for").object([&] { write_subject(json, *whom); });
  if (const auto& next = victim.replacement)
    json.key("replacement").object([&] { write_course(json, *next, !next->node.empty()); });
}

void write_outcome(JsonWriter& json, const what_if::Outcome& outcome, std::size_t limit) {
  const auto first_of = [limit](const auto& list) { return std::span(list).first(std::min(list.size(), limit)); };
  json.field("time", outcome.time);
  json.field("withinSeconds", whole_seconds(outcome.within));
  json.key("started").objects(first_of(outcome.started), [&](const Fate& each) { write_fate(json, each, true); });
  json.key("evicted").objects(first_of(outcome.evicted), [&](const auto& each) { write_victim(json, each); });
  json.key("waiting").objects(first_of(outcome.waiting), [&](const Fate& each) { write_fate(json, each, false); });
  json.key("failed").objects(first_of(outcome.failed), [&](const Fate& each) { write_fate(json, each, true); });
  json.key("totals").object([&] {
    json.field("started", outcome.started.size());
    json.field("evicted", outcome.evicted.size());
    json.field("waiting", outcome.waiting.size());
    json.field("failed", outcome.failed.size());
  });
  json.field("notes", outcome.notes);
}

// Gives the outcome before its sandbox is freed, which `worker` goes on with. CAF can end an actor system only on the
// thread that started it.
what_if::Outcome early_outcome(std::function<what_if::Outcome()> work, std::future<void>& worker) {
  std::promise<what_if::Outcome> promise;
  std::future<what_if::Outcome> early = promise.get_future();
  worker = std::async(std::launch::async, [work = std::move(work), promise = std::move(promise)]() mutable {
    try {
      what_if::Outcome outcome = work();
      const std::shared_ptr<void> remains = std::move(outcome.remains);
      promise.set_value(std::move(outcome));
    } catch (...) {
      promise.set_exception(std::current_exception());
    }
  });
  return early.get();
}

HttpResponse what_if_answer(const RouteCall& call, const WhatIf& answer, std::future<void>& worker) {
  if (call.api.loading()) throw HttpError(HttpError::unavailable, "the scheduler is still loading its state");
  worker = {};  // waits, so that no two sandboxes take memory at once
  const auto deadline = std::chrono::steady_clock::now() + longest_what_if;
  try {
    const WhatIfRequest request = read_what_if_request(call.request.body, call.gateway.platform());
    const what_if::KeepGoing has_time = [deadline] { return std::chrono::steady_clock::now() < deadline; };
    what_if::Outcome outcome = early_outcome([&] { return answer(request.question, call.gateway, has_time); }, worker);
    outcome.notes.insert(outcome.notes.begin(), request.warnings.begin(), request.warnings.end());
    return json_answer([&](JsonWriter& json) { json.object([&] { write_outcome(json, outcome, request.limit); }); });
  } catch (const what_if::BadQuestion& error) {
    throw HttpError(HttpError::bad_request, error.what());
  } catch (const what_if::Abandoned&) {
    throw HttpError(HttpError::unavailable,
                    fmt::format("the what-if took longer than {}, or the scheduler is stopping; try fewer changes, or "
                                "a shorter time",
                                format_duration(longest_what_if)));
  }
}

}  // namespace

Routes what_if_routes(WhatIf answer) {
  const auto handler = [answer = std::move(answer), worker = std::make_shared<std::future<void>>()](
                           const RouteCall& call) { return what_if_answer(call, answer, *worker); };
  return {{"POST", "/troupe/v1/what-if", handler, Route::Served::ByLeader, RouteKind::WhatIf}};
}

}  // namespace troupe
