#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "messages/time.hpp"

namespace troupe::shadow {

// In the order of the report.
enum class Topic : std::uint8_t { Admission, Queue, Usage, Start, Evict, Spare, Setting };
inline constexpr auto topic_names =
    std::to_array<std::string_view>({"admission", "queue", "usage", "start", "evict", "spare", "setting"});

// One way in which Troupe and the scheduler in charge differ.
struct Difference {
  Topic topic{};
  std::string subject;
  std::string text;
  Time since{};
  Time until = never;
};

// A difference as one look shows it. The other scheduler may just be a moment behind, so it counts only once it has
// been seen in every look for as long as its `patience`.
struct Sighting {
  Topic topic{};
  std::string key;  // tells it from the others of its topic
  std::string subject;
  std::string text;
  Duration patience{};
};

// The differences that hold, and the latest of those that are over.
class Differences {
 public:
  static constexpr std::size_t most_listed = 200;  // of each topic
  // One that is over is remembered if it lasted this long.
  static constexpr Duration worth_remembering = std::chrono::seconds(30);

  // Takes all that a look shows. Whatever it lacks is over.
  void take(std::vector<Sighting> sightings, Time now);
  // For something that has happened once.
  void add_past(Topic topic, std::string subject, std::string text, Time time);

  // By topic, those that hold first, and the oldest of those first.
  std::vector<Difference> list() const;
  std::map<Topic, std::size_t> totals() const;

 private:
  struct Current {
    Difference difference;
    bool counts = false;
  };
  struct Past {
    std::deque<Difference> latest;  // the newest first
    std::size_t total = 0;
  };

  void remember(Difference difference);

  std::map<std::pair<Topic, std::string>, Current> current_;
  std::map<Topic, Past> past_;
};

}  // namespace troupe::shadow
