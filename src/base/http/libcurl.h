#pragma once

// libcurl, loaded on first use, since linking it would double the time that the program takes to
// start.

#include <curl/curl.h>
#include <poll.h>

#include <memory>
#include <optional>
#include <vector>

#include "base/shared_library.h"
#include "base/tasks/clock.h"

namespace shunt::http {

#define SHUNT_CURL(function) SHUNT_IMPORT(::shunt::kLibraries, function)

// The file of the certificates that this system trusts. Empty if it has none.
std::string SystemCertificateBundle();

// An easy handle, whose waits are those of base/tasks/wait.h. It keeps its sockets from one
// transfer to the next. One task uses it at a time.
class CurlHandle {
 public:
  static Expected<std::unique_ptr<CurlHandle>> Make();
  ~CurlHandle();
  CurlHandle(const CurlHandle&) = delete;
  CurlHandle& operator=(const CurlHandle&) = delete;

  CURL* get() const { return easy_; }
  template <typename Value>
  CURLcode Set(CURLoption option, Value value) const {
    return SHUNT_CURL(curl_easy_setopt)(easy_, option, value);
  }
  template <typename Value>
  Value Get(CURLINFO subject) const {
    Value value{};
    SHUNT_CURL(curl_easy_getinfo)(easy_, subject, &value);
    return value;
  }

  void KeepAtMost(long connections) const;

  void Start();
  void Stop();
  // Waits for a socket or one of libcurl's timers, but no later than `until`, and acts on it.
  // Returns whether a socket was ready.
  bool Step(Deadline until);
  // Set once the transfer is over.
  std::optional<CURLcode> result() const { return result_; }

 private:
  CurlHandle();
  void OnSocket(int socket, int wanted);
  void Act(int socket, int events);

  CURLM* const multi_;
  CURL* const easy_;
  std::vector<pollfd> sockets_;
  Deadline timer_ = kNever;
  std::optional<CURLcode> result_;
};

// A list of strings for an option, which must last as long as the handle uses it.
class CurlList {
 public:
  void Add(const std::string& text) {
    list_.reset(SHUNT_CURL(curl_slist_append)(list_.release(), text.c_str()));
  }
  curl_slist* get() const { return list_.get(); }

 private:
  struct Free {
    void operator()(curl_slist* list) const { SHUNT_CURL(curl_slist_free_all)(list); }
  };

  std::unique_ptr<curl_slist, Free> list_;
};

}  // namespace shunt::http
