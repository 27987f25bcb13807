#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/kubernetes/api/call.hpp"
#include "tests/support/case_step.hpp"
#include "tests/system/world/agenda.hpp"

namespace troupe::system_simulation {

// What becomes of one call.
struct Mishap {
  std::optional<int> status;      // answered at once, in place of the server's answer
  std::optional<Duration> lands;  // when the server acts on the call, if it does
};

// The faults between Troupe and the API server, and what Troupe can be expected to know despite them.
class Faults {
 public:
  explicit Faults(const Agenda& agenda) : agenda_(agenda) {}

  void add_failure(const CaseStep& step);
  void add_lag(const CaseStep& step);
  void clear();

  std::optional<Mishap> mishap_of(const kube::Call& call);
  // When a message that is sent now arrives. A channel keeps its order.
  Time arrival_on(const std::string& channel);

  // From this time on, no fault so far has an effect, not even through a back-off.
  Time over() const { return over_; }
  // Troupe's present writes take account of all that happened before this time.
  Time known_before() const;
  bool has_struck_since(Time time) const { return over_ > time; }
  bool has_refused_creation_since(Time time) const { return last_refused_creation_ >= time; }
  bool has_refused_bind_since(Time time) const { return last_refused_bind_ >= time; }

 private:
  struct Failure {
    std::string calls;
    Mishap mishap;
    int skip;
    int count;
    Time until;
  };
  struct Channel {
    Duration lag{};
    Time until{};
    Time last_arrival{};
  };

  void strike(Duration effect);

  const Agenda& agenda_;
  std::vector<Failure> failures_;
  std::map<std::string, Channel> channels_;
  Time began_{};
  Time over_{};
  Time last_refused_creation_{};
  Time last_refused_bind_{};
};

}  // namespace troupe::system_simulation
