#include "runtime/shadow/sightings.hpp"

#include <map>

#include <fmt/format.h>

#include "runtime/wording/human_amounts.hpp"

namespace troupe::shadow {
namespace {

using namespace std::chrono_literals;
using what_if::Fate;

// YuniKorn schedules about once a second. It needs several turns for a gang or a preemption, and its REST API is read
// a moment after the cluster.
constexpr Duration short_patience = 2s;
constexpr Duration long_patience = 10s;
// What Troupe does only later than this, the other scheduler cannot be expected to have done yet.
constexpr Duration at_once = 1500ms;

class Sighter {
 public:
  explicit Sighter(const Look& look) : look_(look) {}

  std::vector<Sighting> all() {
    for (const kube::MapFinding& each : look_.settings)
      found_.push_back({Topic::Setting, each.text, each.map, each.text});
    for (const Fate& fate : look_.outcome.failed) see_rejection(fate);
    for (const Fate& fate : look_.outcome.waiting) {
      see_rejection(fate);
      see_queue(fate);
    }
    for (const Fate& fate : look_.outcome.started) {
      see_start(fate);
      see_queue(fate);
    }
    for (const what_if::Victim& victim : look_.outcome.evicted) see_eviction(victim.fate);
    for (const Fate& fate : look_.outcome.running) {
      see_queue(fate);
      count(fate);
    }
    see_usage();
    for (const QueueOfferPtr& queue : look_.queues) see_excess(*queue);
    return std::move(found_);
  }

 private:
  struct Usage {
    Resources ours;
    Resources theirs;
  };

  const Incumbent::Charge* charge_of(const Fate& fate) const {
    if (!look_.incumbent) return nullptr;
    const auto found = look_.incumbent->pods.find(fate.subject.key);
    return found == look_.incumbent->pods.end() ? nullptr : &found->second;
  }

  void add(Topic topic, const Fate& fate, std::string text, Duration patience) {
    found_.push_back({topic, fate.subject.key, fate.subject.pod, std::move(text), patience});
  }

  void see_rejection(const Fate& fate) {
    if (fate.rejected) add(Topic::Admission, fate, "Troupe would not admit it. " + fate.why, short_patience);
  }

  // YuniKorn takes three turns to start a new application's pod, and about six for a gang.
  void see_start(const Fate& fate) {
    if (fate.after > at_once) return;
    add(Topic::Start, fate,
        fmt::format("It waits, and Troupe would start it on {}, in {}.", fate.node, fate.subject.queue),
        look_.incumbent || fate.after > Duration() ? long_patience : short_patience);
  }

  void see_eviction(const Fate& fate) {
    if (fate.after <= at_once)
      add(Topic::Evict, fate, "It runs, and Troupe would evict it: " + fate.why, long_patience);
  }

  void see_queue(const Fate& fate) {
    const Incumbent::Charge* charge = charge_of(fate);
    const std::string& ours = fate.subject.queue;
    if (ours.empty() || (charge != nullptr && charge->queue == ours)) return;
    if (ours == recovery_queue) {
      add(Topic::Admission, fate,
          fmt::format("It runs, but Troupe would not have admitted it, and would keep it in {}, which has no quota.",
                      ours),
          short_patience);
    } else if (charge != nullptr) {
      add(Topic::Queue, fate, fmt::format("It is in {}, and Troupe would put it in {}.", charge->queue, ours),
          short_patience);
    }
  }

  // Only pods that both schedulers have running are added up, as each is seen at a moment of its own.
  void count(const Fate& fate) {
    const Incumbent::Charge* charge = charge_of(fate);
    if (charge != nullptr && charge->runs) {
      usage_[fate.subject.queue].ours += *fate.size;
      usage_[charge->queue].theirs += charge->size;
    } else if (look_.incumbent) {
      add(Topic::Usage, fate,
          fmt::format("It runs and counts in no queue, and Troupe would count it in {}.", fate.subject.queue),
          long_patience);
    }
  }

  void see_usage() {
    for (const auto& [queue, usage] : usage_) {
      const Resources gap = usage.ours - usage.theirs;
      std::vector<std::string> parts;
      for (const Resources::Entry& entry : gap) {
        const ResourceType type = entry.type();
        const auto amounts = human_amounts(name_of(type), {{usage.ours[type]}, {usage.theirs[type]}});
        parts.push_back(fmt::format("{} {} instead of {}", amounts[0], name_of(type), amounts[1]));
      }
      if (parts.empty()) continue;
      found_.push_back({Topic::Usage, queue, queue, fmt::format("Troupe would count {}.", fmt::join(parts, ", and ")),
                        short_patience});
    }
  }

  void see_excess(const QueueOffer& queue) {
    const std::string& path = queue.settings->path;
    for (const Resources::Entry& limit : queue.quota.max) {
      const Amount used = queue.resources.allocated[limit.type()];
      if (path == root_queue || used <= limit.amount() || has_same_maximum(path, limit)) continue;
      const std::string& type = name_of(limit.type());
      const auto amounts = human_amounts(type, {{used}, {limit.amount()}});
      found_.push_back({Topic::Usage, fmt::format("{} {}", path, type), path,
                        fmt::format("It uses {} {}, and Troupe would hold it to {}.", amounts[0], type, amounts[1]),
                        short_patience});
    }
  }

  bool has_same_maximum(const std::string& path, const Resources::Entry& limit) const {
    if (!look_.incumbent) return false;
    const auto found = look_.incumbent->maximums.find(path);
    return found != look_.incumbent->maximums.end() && found->second.find(limit.type()) == limit.amount();
  }

  const Look& look_;
  std::map<std::string, Usage> usage_;  // by leaf queue
  std::vector<Sighting> found_;
};

}  // namespace

std::vector<Sighting> sightings_in(const Look& look) { return Sighter(look).all(); }

}  // namespace troupe::shadow
