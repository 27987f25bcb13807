#include "runtime/commands/lookup_threads.hpp"

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

namespace troupe {

RunInBackground make_lookup_threads() {
  constexpr std::size_t threads = 8;
  return [pool = std::make_shared<boost::asio::thread_pool>(threads)](std::function<void()> task) {
    boost::asio::post(*pool, std::move(task));
  };
}

}  // namespace troupe
