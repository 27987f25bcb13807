#include "runtime/kubernetes/election/election.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "messages/duration_text.hpp"
#include "runtime/kubernetes/api/foreign_text.hpp"

namespace troupe::kube {
namespace {

std::string_view verb_of(Method method) {
  if (method == Method::Get) return "get";
  return method == Method::Post ? "create" : "update";
}

}  // namespace

void Election::take_watch_event(std::optional<Lease> lease, Instant now) {
  if (role_ == Role::Standby) {
    observe(std::move(lease), now);
  } else if (!lease || lease->holder != identity_) {
    due_ = now;  // the watch may be behind, so a renewal decides who leads
  }
}

void Election::observe(std::optional<Lease> lease, Instant now) {
  if (lease ? lease_ && lease_->version == lease->version : !lease_) return;
  // The holder of a deleted Lease may not know yet, so it gets its full time too.
  const Lease& terms = lease ? *lease : *lease_;
  const bool is_free = lease && (lease->holder.empty() || lease->holder == identity_);
  const Duration duration = terms.duration > Duration() ? terms.duration : options_.lease_duration;
  free_at_ = is_free ? now : now + duration;
  due_ = std::min(due_, free_at_);
  lease_ = std::move(lease);
}

std::string Election::take(const Answer& answer, Instant now) {
  check_deadline(now);
  if (!pending_ || has_ended()) return "";
  const Pending call = *pending_;
  pending_.reset();
  std::optional<Lease> lease = answer.ok() ? read_lease(answer.body) : std::nullopt;
  if (call.method == Method::Get && (lease || answer.status == 404)) {
    take_read(std::move(lease), call.sent, now);
  } else if (lease) {
    take_written(std::move(*lease), call);
  } else {
    return take_failure(answer.ok() ? Answer{.failure = "the answer is not a Lease"} : answer, call, now);
  }
  return "";
}

void Election::take_read(std::optional<Lease> lease, Instant sent, Instant now) {
  observe(std::move(lease), now);
  confirmed_ = sent;
  due_ = may_put() ? now : std::min(sent + options_.retry_period, free_at_);
  if (role_ != Role::Leader || !lease_ || lease_->holder == identity_) return;
  depose(lease_->holder.empty() ? "someone has freed it" : "it has passed to " + one_line(lease_->holder));
}

void Election::take_written(Lease lease, const Pending& call) {
  lease_ = std::move(lease);
  role_ = call.frees ? Role::Retired : Role::Leader;
  confirmed_ = call.sent;
  write_until_ = call.sent + options_.renew_deadline;
  due_ = call.sent + options_.retry_period;
  conflicted_ = false;
  reported_status_.reset();
}

std::string Election::take_failure(const Answer& answer, const Pending& call, Instant now) {
  confirmed_.reset();
  const bool outdated = answer.status == 409 || (answer.status == 404 && call.method == Method::Put);
  // Only the first conflict in a row is retried at once, to avoid a busy loop.
  if (outdated && !std::exchange(conflicted_, true)) {
    due_ = now;
    return "";
  }
  due_ = call.sent + options_.retry_period;
  if (now >= leave_at()) {
    role_ = Role::Retired;
  } else if (reported_status_ == answer.status && now - reported_at_ < std::chrono::seconds(30)) {
    return "";
  }
  reported_status_ = answer.status;
  reported_at_ = now;
  const char* advice = answer.status == 403 ? " (the account needs the right to create, get and update it)" : "";
  return fmt::format("cannot {} the Lease {}/{}: {}{}", verb_of(call.method), name_.space, name_.name, describe(answer),
                     advice);
}

std::optional<Call> Election::step(Instant now, Time date) {
  check_deadline(now);
  // A claim that is under way may succeed, and must then be undone.
  const bool claiming = pending_ && pending_->method != Method::Get;
  if (resigning_ && role_ == Role::Standby && !claiming) role_ = Role::Retired;
  if (has_ended() || pending_ || now < std::min(due_, leave_at())) return std::nullopt;
  const bool frees = may_put() && now >= leave_at();
  Call call = may_put() ? name_.put(lease_, frees ? "" : identity_, options_.lease_duration, date, options_.address)
                        : name_.get();
  // A call gets half of the renew deadline, so that there is time for another try on a new connection.
  call.deadline = std::chrono::ceil<std::chrono::milliseconds>(options_.renew_deadline / 2);
  pending_ = {call.method, now, frees};
  return call;
}

Election::Instant Election::next_step() const {
  if (has_ended()) return Instant::max();
  const Instant deadline = role_ == Role::Leader ? write_until_ : Instant::max();
  return pending_ ? deadline : std::min({deadline, due_, leave_at()});
}

void Election::check_deadline(Instant now) {
  if (role_ != Role::Leader || now < write_until_) return;
  depose("it was not renewed within " + format_duration(options_.renew_deadline));
}

void Election::depose(std::string why) {
  role_ = resigning_ ? Role::Retired : Role::Deposed;
  why_deposed_ = std::move(why);
}

bool Election::begin_write(Call& call, Instant now) {
  if (role_ != Role::Leader || resigning_ || now >= write_until_) return false;
  call.not_after = std::min(write_until_, now + call.deadline);
  // Without the `timeout` parameter, the server would carry on with a write whose client is frozen or cut off.
  call.path += fmt::format("{}timeout={}ms", call.path.find('?') == std::string::npos ? '?' : '&',
                           std::chrono::ceil<std::chrono::milliseconds>(call.not_after - now).count());
  ++open_writes_;
  return true;
}

void Election::end_write(Instant not_after, const Answer& answer) {
  --open_writes_;
  if (answer.status != 0 && answer.status != 504) return;
  // With the same margin as when a lease runs out.
  quiet_at_ = std::max(quiet_at_, not_after + (options_.lease_duration - options_.renew_deadline));
}

}  // namespace troupe::kube
