#pragma once

#include <array>
#include <memory>
#include <string>

#include <curl/curl.h>

#include "runtime/kubernetes/client/call.hpp"
#include "runtime/kubernetes/client/login.hpp"

namespace troupe::kube {

// A libcurl easy handle, set up once for a server and then used for one call after another.
class Transfer {
 public:
  // With `own_connections` it uses HTTP/1.1 and that pool, and so has a connection to itself.
  Transfer(const Server& server, CURLSH* own_connections);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  CURL* handle() const { return easy_.get(); }

  // The call must stay in place until the handle has finished it.
  void prepare(const Call& call, const Credentials& credentials);
  // What has arrived of a successful answer since the last time.
  std::string take_data();
  Answer take_answer(CURLcode result);

 private:
  using List = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

  static std::size_t receive(char* data, std::size_t, std::size_t size, void* self);
  static void append(List& list, const std::string& item);
  void route_to(const Server& server);
  void trust(const Server& server);
  void set_blob(CURLoption option, const std::string& bytes);
  int status() const;

  std::string base_url_;
  std::string host_header_;
  List connect_to_{nullptr, curl_slist_free_all};
  List headers_{nullptr, curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> error_{};
  std::string received_;
  std::unique_ptr<CURL, void (*)(CURL*)> easy_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace troupe::kube
