#include "runtime/records/event_log.hpp"

#include <algorithm>
#include <random>

#include <absl/strings/numbers.h>
#include <fmt/format.h>

namespace troupe {
namespace {

// A random (version 4) UUID.
std::string random_uuid() {
  std::random_device rng;
  const auto word = [&] { return rng() & 0xFFFFU; };
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:04x}{:08x}", rng(), word(), word() >> 4U, 0x8000U | (word() >> 2U),
                     word(), rng());
}

// Calls `visitor(const Event&)` for each event of the batch, until it returns false.
template <class Visitor>
void visit_events(const EventSlice& batch, const Visitor& visitor) {
  std::uint64_t id = batch.first;
  bool goes_on = true;
  for (const EventBatch& event_batch : batch.event_batches) {
    event_batch.visit([&](const EventRecord& event_record, const Shape& resource) {
      for (const EventForm& form : forms_of(event_record.kind)) {
        if (goes_on && form.applies_to(event_batch)) {
          goes_on = visitor(Event{id++, batch.partition, &form, &event_batch, event_record, resource.get()});
        }
      }
    });
    if (!goes_on) return;
  }
}

}  // namespace

EventSettings event_settings_of(const Settings& settings) {
  const auto text = [&](const char* name) {
    const auto found = settings.find(name);
    return found == settings.end() ? std::string() : found->second;
  };
  const auto read = [&](const char* name, std::uint64_t least, std::uint64_t& into) {
    if (std::uint64_t number = 0; absl::SimpleAtoi(text(name), &number) && number >= least) into = number;
  };
  EventSettings chosen;
  if (bool enabled = true; absl::SimpleAtob(text("event.trackingEnabled"), &enabled)) chosen.enabled = enabled;
  read("event.ringBufferCapacity", 1, chosen.capacity);
  read("event.RESTResponseSize", 1, chosen.response_size);
  read("event.maxStreams", 0, chosen.streams);
  read("event.maxStreamsPerHost", 0, chosen.streams_per_client);
  return chosen;
}

EventLog::EventLog() : instance_(random_uuid()) {}

void EventLog::configure(const EventSettings& settings) {
  std::unique_lock lock(mutex_);
  settings_ = settings;
  const auto dropped = trim();
  lock.unlock();
}

std::shared_ptr<const EventSlice> EventLog::append(const std::string& partition,
                                                   std::vector<EventBatch> event_batches) {
  if (event_batches.empty()) return nullptr;
  event_batches.shrink_to_fit();
  for (EventBatch& each : event_batches) each.compact();
  auto batch = std::make_shared<EventSlice>(EventSlice{partition, std::move(event_batches)});
  std::uint64_t count = 0;
  visit_events(*batch, [&count](const Event& /*event*/) { return ++count > 0; });
  std::unique_lock lock(mutex_);
  if (!settings_.enabled || count == 0) return batch;
  batch->first = range_.end;
  batch->end = range_.end += count;
  batches_.push_back(batch);
  const auto dropped = trim();
  lock.unlock();
  return batch;
}

// Drops the slices beyond the capacity, and returns them so that they are freed outside the lock.
std::vector<std::shared_ptr<const EventSlice>> EventLog::trim() {
  range_.lowest = std::max(range_.lowest, range_.end - std::min(range_.end, settings_.capacity));
  const std::uint64_t kept = std::max(range_.end - range_.lowest, readers_.empty() ? 0 : stream_backlog);
  std::vector<std::shared_ptr<const EventSlice>> dropped;
  for (; !batches_.empty() && range_.end - batches_.front()->end >= kept; batches_.pop_front()) {
    dropped.push_back(std::move(batches_.front()));
  }
  return dropped;
}

EventSettings EventLog::settings() const {
  const std::scoped_lock lock(mutex_);
  return settings_;
}

EventLog::Range EventLog::range() const {
  const std::scoped_lock lock(mutex_);
  return range_;
}

std::shared_ptr<const EventSlice> EventLog::batch_with(std::uint64_t id) const {
  const std::scoped_lock lock(mutex_);
  const auto found =
      std::partition_point(batches_.begin(), batches_.end(), [id](const auto& batch) { return batch->end <= id; });
  return found == batches_.end() || (*found)->first > id ? nullptr : *found;
}

EventPage EventLog::oldest(Range range, std::uint64_t count, const EventFilter& filter) const {
  EventPage page{.next = range.lowest};
  const auto wants_more = [&] { return page.next < range.end && page.events.size() < count; };
  while (wants_more()) {
    auto batch = batch_with(page.next);
    page.overtaken = batch == nullptr;
    if (page.overtaken) break;
    const std::size_t before = page.events.size();
    visit_events(*batch, [&](const Event& event) {
      if (event.id < page.next) return true;
      ++page.next;
      if (filter.passes(event)) page.events.push_back(event);
      return wants_more();
    });
    if (page.events.size() > before) page.batches.push_back(std::move(batch));
  }
  return page;
}

EventPage EventLog::newest(Range range, std::uint64_t count, const EventFilter& filter) const {
  EventPage page{.next = range.end};
  for (std::uint64_t end = range.end; end > range.lowest && page.events.size() < count;) {
    auto batch = batch_with(end - 1);
    if (!batch) break;
    std::deque<Event> found;
    visit_events(*batch, [&](const Event& event) {
      if (event.id >= range.lowest && filter.passes(event)) found.push_back(event);
      if (found.size() + page.events.size() > count) found.pop_front();
      return event.id + 1 < end;
    });
    end = batch->first;
    page.events.insert(page.events.begin(), found.begin(), found.end());
    if (!found.empty()) page.batches.push_back(std::move(batch));
  }
  return page;
}

std::shared_ptr<const EventLog::Reader> EventLog::admit(Reader reader) {
  std::unique_lock lock(mutex_);
  const auto of_its_client =
      std::count_if(readers_.begin(), readers_.end(), [&](const Reader& each) { return each.client == reader.client; });
  if (readers_.size() >= settings_.streams || std::cmp_greater_equal(of_its_client, settings_.streams_per_client)) {
    return nullptr;
  }
  const auto place = readers_.insert(readers_.end(), std::move(reader));
  lock.unlock();
  return {&*place, [this, place](const Reader* /*reader*/) {
            const std::scoped_lock leaving(mutex_);
            readers_.erase(place);
          }};
}

std::vector<EventLog::Reader> EventLog::readers() const {
  const std::scoped_lock lock(mutex_);
  return {readers_.begin(), readers_.end()};
}

}  // namespace troupe
