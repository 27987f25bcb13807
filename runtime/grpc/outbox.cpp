#include "runtime/grpc/outbox.hpp"

#include <cstdlib>

#include "runtime/core/log.hpp"

namespace troupe {

void Outbox::take(Notices notices) {
  std::array<std::vector<Notice>, 3> by_topic;
  for (Notice& notice : notices.items) {
    if (const auto topic = topic_of(notice)) by_topic.at(static_cast<std::size_t>(*topic)).push_back(std::move(notice));
  }
  std::array<bool, 3> has_news{};
  {
    const std::scoped_lock lock(mutex_);
    for (std::size_t topic = 0; topic < lanes_.size(); ++topic) {
      has_news.at(topic) = !by_topic.at(topic).empty();
      unsent_ += by_topic.at(topic).size();
      if (has_news.at(topic))
        lanes_.at(topic).batches.push_back({notices.partition, std::move(by_topic.at(topic)), registration_});
    }
    inputs_done_ += notices.inputs_done;
  }
  for (std::size_t topic = 0; topic < lanes_.size(); ++topic) {
    if (has_news.at(topic)) lanes_.at(topic).changed.notify_all();
  }
  if (notices.inputs_done > 0) progress_.notify_all();
}

void Outbox::start_over() {
  const std::scoped_lock lock(mutex_);
  ++registration_;
  for (Lane& each : lanes_) each.batches.clear();
  unsent_ = 0;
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

void Outbox::close(Stream stream, bool flush) {
  const std::scoped_lock lock(mutex_);
  Lane& own = lane(stream.topic);
  if (flush && !own.streams.empty() && own.streams.back().number == stream.number) {
    own.streams.back().batches_left = own.batches.size();
  } else {
    std::erase_if(own.streams, [&](const OpenStream& open) { return open.number == stream.number; });
  }
  own.changed.notify_all();
}

std::optional<Outbox::Batch> Outbox::next(Stream stream) {
  std::unique_lock lock(mutex_);
  Lane& own = lane(stream.topic);
  for (;; own.changed.wait(lock)) {
    const auto open = std::find_if(own.streams.begin(), own.streams.end(),
                                   [&](const OpenStream& each) { return each.number == stream.number; });
    if (open == own.streams.end()) return std::nullopt;
    if (std::next(open) == own.streams.end() && !own.batches.empty() && open->batches_left != 0) {
      if (open->batches_left) --*open->batches_left;
      break;
    }
    if (open->batches_left) {
      own.streams.erase(open);
      own.changed.notify_all();
      return std::nullopt;
    }
  }
  Batch batch = std::move(own.batches.front());
  own.batches.pop_front();
  unsent_ -= batch.notices.size();
  progress_.notify_all();
  return batch;
}

void Outbox::put_back(Topic topic, Batch batch) {
  const std::scoped_lock lock(mutex_);
  if (batch.registration != registration_) return;
  unsent_ += batch.notices.size();
  lane(topic).batches.push_front(std::move(batch));
  lane(topic).changed.notify_all();
}

bool Outbox::await_room(const std::function<bool()>& give_up) {
  return await(
      [this] { return inputs_taken_ < inputs_done_ + bounds_.inputs_under_way && unsent_ < bounds_.unsent_notices; },
      give_up);
}

bool Outbox::await_inputs_so_far(const std::function<bool()>& give_up) {
  std::optional<std::uint64_t> so_far;
  return await([&] { return inputs_done_ >= (so_far ? *so_far : so_far.emplace(inputs_taken_)); }, give_up);
}

void Outbox::count_inputs(std::size_t inputs) {
  const std::scoped_lock lock(mutex_);
  inputs_taken_ += inputs;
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
