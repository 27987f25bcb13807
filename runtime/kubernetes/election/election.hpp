#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "runtime/kubernetes/election/lease.hpp"
#include "runtime/kubernetes/election/options.hpp"

namespace troupe::kube {

// One replica's part in the election, and the rules for when it may write. It has no socket and no clock.
//
// A leader writes until the renew deadline, counted from when it sent its last good renewal. A standby waits for the
// longer lease duration, counted from when it saw that renewal. So no clocks are compared.
class Election {
 public:
  using Instant = std::chrono::steady_clock::time_point;
  // The last two are final. A replica is retired if it has resigned.
  enum class Role : std::uint8_t { Standby, Leader, Deposed, Retired };

  Election(const ElectionOptions& options, std::string space, std::string identity)
      : options_(options), name_{std::move(space), options.lease_name}, identity_(std::move(identity)) {}

  // Takes the Lease as the watch shows it, which may be older than the last answer. An empty value means that it was
  // deleted.
  void take_watch_event(std::optional<Lease> lease, Instant now);
  // Takes the answer to the call from step(). Returns a line for the log if there is a new problem.
  std::string take(const Answer& answer, Instant now);
  // No more writes start. The Lease is freed when none can take effect any more.
  void resign() { resigning_ = true; }

  // Returns the call to make now, if any. Call it after any other function, and at next_step(). `date` is only written
  // into the Lease.
  std::optional<Call> step(Instant now, Time date);
  Instant next_step() const;

  // Whether a write may start. If so it is made to end by the renew deadline, here and on the server.
  bool begin_write(Call& call, Instant now);
  void end_write(Instant not_after, const Answer& answer);

  Role role() const { return role_; }
  const std::string& why_deposed() const { return why_deposed_; }
  // The Lease's holder as last seen. Empty if there is none.
  std::string holder() const { return lease_ ? lease_->holder : ""; }
  std::string holder_address() const { return lease_ ? lease_->address : ""; }
  const LeaseName& name() const { return name_; }

 private:
  struct Pending {
    Method method;
    Instant sent;
    bool frees = false;
  };

  void observe(std::optional<Lease> lease, Instant now);
  void take_read(std::optional<Lease> lease, Instant sent, Instant now);
  void take_written(Lease lease, const Pending& call);
  std::string take_failure(const Answer& answer, const Pending& call, Instant now);
  void check_deadline(Instant now);
  void depose(std::string why);
  bool has_ended() const { return role_ == Role::Deposed || role_ == Role::Retired; }
  bool may_put() const { return confirmed_ && (role_ == Role::Leader || *confirmed_ >= free_at_); }
  Instant leave_at() const { return resigning_ && open_writes_ == 0 ? quiet_at_ : Instant::max(); }

  ElectionOptions options_;
  LeaseName name_;
  std::string identity_;
  Role role_ = Role::Standby;
  std::string why_deposed_;

  std::optional<Lease> lease_;
  std::optional<Instant> confirmed_;  // when the last call was sent, if it succeeded
  Instant free_at_ = Instant::min();  // when a standby may take the Lease, if that stays as it is
  std::optional<Pending> pending_;
  Instant due_ = Instant::min();
  bool conflicted_ = false;  // whether the last put got a conflict

  Instant write_until_ = Instant::min();
  std::size_t open_writes_ = 0;
  Instant quiet_at_ = Instant::min();  // until then, a write that got no answer may take effect
  bool resigning_ = false;

  std::optional<int> reported_status_;
  Instant reported_at_;
};

}  // namespace troupe::kube
