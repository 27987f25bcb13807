#pragma once

#include <chrono>
#include <memory>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/thread_pool.hpp>

#include "runtime/http/byte_budget.hpp"
#include "runtime/http/connection_table.hpp"
#include "runtime/http/server_limits.hpp"
#include "runtime/http/slots.hpp"

namespace troupe {

// The threads for one kind of route. A request holds its slot until its response has room in the byte budget, which
// bounds the responses that the budget does not count.
struct Workers {
  explicit Workers(std::size_t count) : slots(count), threads(count) {}

  Slots slots;
  boost::asio::thread_pool threads;
};

// What the connections of one server share. Only the server's own thread uses it.
struct ServerState {
  explicit ServerState(const HttpLimits& chosen)
      : limits(chosen),
        connections(chosen.connections),
        bodies(chosen.body_budget, chosen.body_grace),
        answers(chosen.answer_budget, chosen.answer_grace),
        streams(chosen.streams) {}

  // Shared with the callbacks of Site::admit, which may outlive the server.
  std::shared_ptr<boost::asio::io_context> loop = std::make_shared<boost::asio::io_context>(1);
  HttpLimits limits;
  ConnectionTable connections;
  ByteBudget bodies;
  ByteBudget answers;
  Slots streams;
  Slots drains{16};   // connections whose refused body is being read away
  Slots relays{128};  // requests that another replica is answering, other than streams
  Slots handshakes{1};
  std::size_t handshake_steps = 0;
  std::chrono::steady_clock::time_point next_relay_warning;

  Workers files{1};
  Workers metrics{1};
  Workers queries{2};
  Workers listings{2};
  Workers history{2};
  Workers small_uploads{2};
  Workers small_validations{1};
  Workers large_bodies{1};
  Workers what_ifs{1};
  Workers stream_chunks{1};
};

}  // namespace troupe
