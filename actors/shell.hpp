#pragma once

#include <algorithm>
#include <exception>
#include <string>

#include <caf/actor_system.hpp>
#include <caf/sec.hpp>
#include <caf/system_messages.hpp>
#include <caf/typed_event_based_actor.hpp>

#include "messages/interfaces.hpp"

namespace troupe {

// Who runs an actor that a message wakes. The sender's own worker is quicker, unless the sender has much left to do.
enum class Worker : std::uint8_t { Same, Other };

// The base of every actor. It gives the time and one alarm, and passes failures up to the runtime.
template <class Handle>
class Shell : public Handle::base {
 public:
  Shell(caf::actor_config& config, Duration clock_offset) : Handle::base(config), clock_offset_(clock_offset) {
    this->set_exception_handler([](caf::scheduled_actor* self, std::exception_ptr& thrown) {
      try {
        std::rethrow_exception(thrown);
      } catch (const std::exception& failure) {
        return caf::make_error(caf::sec::runtime_error, std::string(self->name()) + ": " + failure.what());
      }
    });
    // Parents monitor their children and fail with them, as totals with a part missing cannot be trusted.
    this->set_down_handler([](caf::scheduled_actor* self, caf::down_msg& down) {
      if (down.reason) self->quit(std::move(down.reason));
    });
  }

 protected:
  Time now() { return Time(this->clock().now().time_since_epoch() + clock_offset_); }

  // No receiver asks who the sender is, and naming it would have two cores contend for its reference count.
  // An actor's own `anon_send` names it all the same in CAF 0.17, and the free one would leave this worker.
  template <class Receiver, class Message>
  void post(const Receiver& receiver, Message&& message, Worker worker = Worker::Same) {
    using Sent = caf::detail::type_list<std::decay_t<Message>>;
    static_assert(caf::response_type_unbox<caf::signatures_of_t<Receiver>, Sent>::valid, "it takes no such message");
    caf::execution_unit* context = worker == Worker::Same ? this->context() : nullptr;
    if (receiver) receiver->eq_impl(caf::make_message_id(), nullptr, context, std::forward<Message>(message));
  }

  // Makes sure of a Tick no later than `deadline`. Extra ticks come too, so the receiver must check what is due.
  void tick_by(Time deadline) {
    if (deadline >= alarm_) return;
    // A delayed message cannot be cancelled and keeps a stopped actor in memory, so long waits go in stages.
    constexpr Duration longest_stage = std::chrono::minutes(1);
    const Time time = now();
    alarm_ = std::min(deadline, time + longest_stage);
    this->scheduled_send(Handle(this), caf::actor_clock::time_point(alarm_.time_since_epoch() - clock_offset_), Tick{});
  }

  // To be called on each Tick.
  void note_tick() {
    if (alarm_ <= now()) alarm_ = never;
  }

 private:
  Duration clock_offset_;
  Time alarm_ = never;
};

}  // namespace troupe
