#pragma once

#include <functional>
#include <optional>
#include <string>

#include "runtime/base/address.hpp"
#include "runtime/kubernetes/api/alarm.hpp"
#include "runtime/kubernetes/api/api_client.hpp"
#include "runtime/kubernetes/election/election.hpp"

namespace troupe::kube {

// Runs an Election on a client's loop. If the lead is lost, an exception leaves through the client's run().
class Candidate {
 public:
  struct Handler {
    // For each new leader; empty for none.
    std::function<void(const std::string& leader, const std::optional<Address>& address)> stands_by;
    std::function<void()> elected;
  };

  Candidate(ApiClient& client, const ElectionOptions& options, const std::string& space, const std::string& host,
            Handler handler);
  Candidate(const Candidate&) = delete;
  Candidate& operator=(const Candidate&) = delete;

  // Like ApiClient::send(). A write that may not start is dropped without an answer, as the process is about to end.
  void send(Call call, ApiClient::OnAnswer on_answer);
  // Frees the Lease, and then stops the client.
  void resign();

 private:
  using Clock = std::chrono::steady_clock;

  void step_soon();
  void step();
  void announce();

  ApiClient& client_;
  std::string identity_;
  Election election_;
  Handler handler_;
  std::optional<std::string> announced_leader_;
  std::string announced_address_;
  bool has_led_ = false;
  Alarm<Election::Instant> alarm_{client_, [this] { step(); }};
};

}  // namespace troupe::kube
