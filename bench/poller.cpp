#include "bench/poller.hpp"

#include <array>
#include <memory>
#include <random>

#include <curl/curl.h>
#include <fmt/core.h>

#include "bench/model.hpp"

namespace troupe::bench {
namespace {

constexpr std::array polled_lists{"/partitions",
                                  "/clusters",
                                  "/scheduler/node-utilizations",
                                  "/partition/default/queues",
                                  "/partition/default/nodes",
                                  "/partition/default/applications/active",
                                  "/partition/default/applications/completed",
                                  "/partition/default/applications/rejected",
                                  "/partition/default/usage/users",
                                  "/partition/default/usage/groups"};

std::size_t count_bytes(char* /*data*/, std::size_t size, std::size_t count, void* total) {
  *static_cast<std::size_t*>(total) += size * count;
  return size * count;
}

Poller::Totals poll_until(const std::future<void>& stop, const std::string& address, bool gzip) {
  Poller::Totals totals;
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = handle.get();
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, 60L);
  curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, long{CURL_MAX_READ_SIZE});
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, count_bytes);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &totals.bytes);
  if (gzip) curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
  auto next = Clock::now() + std::chrono::milliseconds(std::random_device()() % 1000);
  for (; stop.wait_until(next) == std::future_status::timeout; next += std::chrono::seconds(1)) {
    for (const char* list : polled_lists) {
      curl_easy_setopt(curl, CURLOPT_URL, fmt::format("http://{}/ws/v1{}", address, list).c_str());
      if (const CURLcode code = curl_easy_perform(curl); code != CURLE_OK) {
        throw Failure(fmt::format("polling {}: {}", list, curl_easy_strerror(code)));
      }
      long status = 0;
      curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
      // Until the workload has registered, there is no partition.
      if (status != 200 && status != 404) throw Failure(fmt::format("polling {}: status {}", list, status));
      if (status == 200) ++totals.answers;
    }
  }
  return totals;
}

}  // namespace

Poller::Poller(const std::string& address, bool gzip) {
  totals_ = std::async(std::launch::async, [=, stop = stop_.get_future()] { return poll_until(stop, address, gzip); });
}

Poller::Totals Poller::finish() {
  stop_.set_value();
  return totals_.get();
}

}  // namespace troupe::bench
