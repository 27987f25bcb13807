#include "runtime/kubernetes/election/candidate.hpp"

#include <random>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>
#include <simdjson.h>

#include "runtime/base/log.hpp"
#include "runtime/kubernetes/api/foreign_text.hpp"
#include "runtime/kubernetes/api/watch.hpp"

namespace troupe::kube {
namespace {

// A restarted container has the same host name, and must not take its predecessor's Lease for its own.
std::string new_identity(const std::string& host) {
  std::random_device entropy;
  return fmt::format("{}_{:016x}", host, std::uniform_int_distribution<std::uint64_t>()(entropy));
}

std::optional<Address> address_in(const std::string& text) {
  try {
    return Address::parse(text);
  } catch (const std::invalid_argument&) {
    return std::nullopt;
  }
}

}  // namespace

Candidate::Candidate(ApiClient& client, const ElectionOptions& options, const std::string& space,
                     const std::string& host, Handler handler)
    : client_(client),
      identity_(new_identity(host)),
      election_(options, space, identity_),
      handler_(std::move(handler)) {
  log(Logger::Shim, LogLevel::Info,
      fmt::format("standing for the Lease {}/{} as {}", space, options.lease_name, identity_));
  const auto observe = [this](std::optional<Lease> lease) {
    election_.take_watch_event(std::move(lease), Clock::now());
    step_soon();
  };
  const auto changed = [observe](const simdjson::dom::element& object) {
    if (auto lease = read_lease(simdjson::minify(object))) observe(std::move(lease));
  };
  watch(client_, election_.name().watch_path(),
        {changed, [observe](const auto&... /*which*/) { observe(std::nullopt); }, [] {},
         [](const std::string& text) { log(Logger::Shim, LogLevel::Warning, text); }});
  step_soon();
}

void Candidate::send(Call call, ApiClient::OnAnswer on_answer) {
  if (call.method == Method::Get) {
    client_.send(std::move(call), std::move(on_answer));
  } else if (election_.begin_write(call, Clock::now())) {
    auto on_end = [this, not_after = call.not_after, on_answer = std::move(on_answer)](Answer answer) {
      election_.end_write(not_after, answer);
      if (!alarm_.rings_by(election_.next_step())) step_soon();
      on_answer(std::move(answer));
    };
    client_.send(std::move(call), std::move(on_end));
  }
}

void Candidate::resign() {
  election_.resign();
  step_soon();
}

void Candidate::step_soon() {
  client_.after({}, [this] { step(); });
}

void Candidate::step() {
  const Election::Instant now = Clock::now();
  if (std::optional<Call> call = election_.step(now, std::chrono::system_clock::now())) {
    client_.send(std::move(*call), [this](const Answer& answer) {
      const std::string problem = election_.take(answer, Clock::now());
      if (!problem.empty()) log(Logger::Shim, LogLevel::Warning, problem);
      step();
    });
  }
  announce();
  alarm_.ring_by(election_.next_step(), now);
}

void Candidate::announce() {
  switch (election_.role()) {
    case Election::Role::Standby:
      if (const std::string leader = one_line(election_.holder());
          announced_leader_ != leader || announced_address_ != election_.holder_address()) {
        announced_leader_ = leader;
        announced_address_ = election_.holder_address();
        if (!leader.empty()) log(Logger::Shim, LogLevel::Info, "standing by; the leader is " + leader);
        handler_.stands_by(leader, address_in(announced_address_));
      }
      break;
    case Election::Role::Leader:
      if (std::exchange(has_led_, true)) break;
      log(Logger::Shim, LogLevel::Info, "elected; catching up with the cluster");
      handler_.elected();
      break;
    case Election::Role::Deposed:
      throw std::runtime_error("this replica has lost the Lease, and stops: " + election_.why_deposed());
    case Election::Role::Retired:
      client_.stop();
  }
}

}  // namespace troupe::kube
