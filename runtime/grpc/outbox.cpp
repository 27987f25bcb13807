#include "runtime/grpc/outbox.hpp"

#include <cstdlib>

#include "messages/support/overloaded.hpp"
#include "runtime/base/log.hpp"

namespace troupe {
namespace {

// The memory that a notice about this ask keeps alive. Tags count although they are not sent, as the notice may be
// their last owner.
std::size_t bytes_held_by(const Ask& ask) {
  std::size_t bytes = ask.key.size() + ask.application.size() + ask.task_group.size() + ask.required_node.size() +
                      ask.tags.size() * sizeof(Tags::value_type);
  if (ask.shape) bytes += ask.size().size() * sizeof(Resources::Entry);
  for (const auto& [key, value] : ask.tags) bytes += key.size() + value.size();
  return bytes;
}

std::size_t bytes_held_by(const std::vector<Notice>& notices) {
  const Overloaded bytes_of{
      [](const NodeVerdict& verdict) { return verdict.node.size() + verdict.refusal.size(); },
      [](const ApplicationVerdict& verdict) { return verdict.application.size() + verdict.refusal.size(); },
      [](const StateChange& change) { return change.application.size(); },
      [](const AskRefused& refused) { return bytes_held_by(*refused.ask) + refused.reason.size(); },
      [](const auto& other) { return bytes_held_by(*other.ask); }};
  std::size_t bytes = 0;
  for (const Notice& notice : notices) bytes += std::visit(bytes_of, notice);
  return bytes;
}

}  // namespace

void Outbox::take(Notices notices) {
  std::array<std::vector<Notice>, 3> by_topic;
  for (Notice& notice : notices.items) {
    if (const auto topic = topic_of(notice)) by_topic.at(static_cast<std::size_t>(*topic)).push_back(std::move(notice));
  }
  std::array<std::size_t, 3> bytes{};
  for (std::size_t topic = 0; topic < lanes_.size(); ++topic) {
    if (!by_topic.at(topic).empty()) bytes.at(topic) = notices.partition.size() + bytes_held_by(by_topic.at(topic));
  }
  std::array<bool, 3> wakes_writer{};
  {
    const std::scoped_lock lock(mutex_);
    for (std::size_t topic = 0; topic < lanes_.size(); ++topic) {
      if (by_topic.at(topic).empty()) continue;
      wakes_writer.at(topic) = !lanes_.at(topic).has_a_stand_in();
      unsent_ += by_topic.at(topic).size();
      unsent_bytes_ += bytes.at(topic);
      lanes_.at(topic).batches.push_back(
          {notices.partition, std::move(by_topic.at(topic)), registration_, bytes.at(topic)});
    }
    inputs_done_ += notices.inputs_done;
    for (; !loads_.empty() && loads_.front().last_input <= inputs_done_; loads_.pop_front()) {
      bytes_under_way_ -= loads_.front().bytes;
    }
  }
  for (std::size_t topic = 0; topic < lanes_.size(); ++topic) {
    if (wakes_writer.at(topic)) lanes_.at(topic).changed.notify_all();
  }
  if (notices.inputs_done > 0) progress_.notify_all();
}

void Outbox::start_over() {
  const std::scoped_lock lock(mutex_);
  ++registration_;
  for (Lane& each : lanes_) each.batches.clear();
  unsent_ = 0;
  unsent_bytes_ = 0;
  progress_.notify_all();
}

void Outbox::fail(const std::string& reason) {
  log(Logger::Core, LogLevel::Critical, "an actor has failed, so the scheduler stops: " + reason);
  std::_Exit(EXIT_FAILURE);
}

Outbox::Stream Outbox::open(Topic topic) {
  const std::scoped_lock lock(mutex_);
  lane(topic).streams.push_back({++streams_opened_});
  return {topic, streams_opened_};
}

bool Outbox::has_open_stream() {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(lanes_, [](const Lane& each) { return !each.streams.empty(); });
}

void Outbox::close(Stream stream, bool flush) {
  const std::scoped_lock lock(mutex_);
  Lane& own = lane(stream.topic);
  if (flush && own.goes_to(stream)) {
    own.streams.back().batches_left = own.batches.size();
  } else {
    std::erase_if(own.streams, [&](const OpenStream& open) { return open.number == stream.number; });
  }
  own.changed.notify_all();
}

Outbox::OpenStream* Outbox::Lane::find(Stream stream) {
  const auto open = std::find_if(streams.begin(), streams.end(),
                                 [&](const OpenStream& each) { return each.number == stream.number; });
  return open == streams.end() ? nullptr : &*open;
}

std::optional<Outbox::Batch> Outbox::next(Stream stream) {
  std::unique_lock lock(mutex_);
  Lane& own = lane(stream.topic);
  for (;; own.changed.wait(lock)) {
    OpenStream* open = own.find(stream);
    if (open == nullptr) return std::nullopt;
    if (open->writer == Writer::StoodInFor) continue;
    if (std::exchange(open->writer, Writer::Busy) == Writer::Needed) return Batch();
    if (own.goes_to(stream) && !own.batches.empty() && open->batches_left != 0) {
      if (open->batches_left) --*open->batches_left;
      return take_first(own);
    }
    if (open->batches_left) {
      lock.unlock();
      close(stream, false);
      return std::nullopt;
    }
    open->writer = Writer::Waiting;
  }
}

Outbox::Batch Outbox::take_first(Lane& own) {
  Batch batch = std::move(own.batches.front());
  own.batches.pop_front();
  unsent_ -= batch.notices.size();
  unsent_bytes_ -= batch.bytes;
  progress_.notify_all();
  return batch;
}

bool Outbox::begin_standing_in(Stream stream) {
  const std::scoped_lock lock(mutex_);
  Lane& own = lane(stream.topic);
  const bool idle = own.goes_to(stream) && own.streams.back().writer == Writer::Waiting && own.batches.empty() &&
                    inputs_done_ >= inputs_taken_;
  if (idle) own.streams.back().writer = Writer::StoodInFor;
  return idle;
}

std::deque<Outbox::Batch> Outbox::take_waiting(Stream stream) {
  std::deque<Batch> batches;
  const std::scoped_lock lock(mutex_);
  for (Lane& own = lane(stream.topic); own.goes_to(stream) && !own.batches.empty();) batches.push_back(take_first(own));
  return batches;
}

void Outbox::end_standing_in(Stream stream, bool unfinished) {
  const std::scoped_lock lock(mutex_);
  Lane& own = lane(stream.topic);
  if (OpenStream* open = own.find(stream)) open->writer = unfinished ? Writer::Needed : Writer::Waiting;
  if (unfinished || !own.batches.empty()) own.changed.notify_all();
}

void Outbox::put_back(Topic topic, Batch batch) {
  const std::scoped_lock lock(mutex_);
  if (batch.registration != registration_) return;
  unsent_ += batch.notices.size();
  unsent_bytes_ += batch.bytes;
  lane(topic).batches.push_front(std::move(batch));
  lane(topic).changed.notify_all();
}

bool Outbox::await_room(const std::function<bool()>& give_up) {
  return await(
      [this] {
        return inputs_taken_ < inputs_done_ + bounds_.inputs_under_way && unsent_ < bounds_.unsent_notices &&
               bytes_under_way_ < bounds_.bytes_under_way && unsent_bytes_ < bounds_.unsent_bytes;
      },
      give_up);
}

bool Outbox::await_inputs_so_far(const std::function<bool()>& give_up) {
  std::optional<std::uint64_t> so_far;
  return await([&] { return inputs_done_ >= (so_far ? *so_far : so_far.emplace(inputs_taken_)); }, give_up);
}

void Outbox::count_inputs(std::size_t inputs, std::size_t bytes) {
  if (inputs == 0) return;  // nothing would report them done
  const std::scoped_lock lock(mutex_);
  inputs_taken_ += inputs;
  loads_.push_back({inputs_taken_, bytes});
  bytes_under_way_ += bytes;
}

bool Outbox::await(const std::function<bool()>& ready, const std::function<bool()>& give_up) {
  std::unique_lock lock(mutex_);
  while (!ready()) {
    lock.unlock();
    if (give_up()) return false;
    lock.lock();
    // gRPC's blocking API has no wake-up for a cancelled call, only a flag to look at.
    progress_.wait_for(lock, std::chrono::milliseconds(100), ready);
  }
  return true;
}

}  // namespace troupe
