#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "runtime/remote/link.h"
#include "runtime/remote/manifest.h"
#include "toolkit/context.h"

namespace shunt::runtime::remote {

// One session's hold on the far side's synced folders, from the start of a command until none of
// the session's runs there. Thread-safe.
class Turn {
 public:
  Turn(std::shared_ptr<Link> link, std::vector<std::string> folders)
      : link_(std::move(link)), folders_(std::move(folders)) {}

  // Waits for the turn, then brings the folders up to date. Throws Unreachable.
  void Send(const Files& files);
  // Applies the far side's changes. False, after saying why, if one could not be applied.
  bool WriteBack(Context& ctx);

 private:
  class Exchange;

  void Begin();
  // Returns the version that it sent.
  std::string Put(const Files& files, const std::string& path);
  // Returns the paths that the far side has left alone.
  std::vector<std::string> Settle();

  // The rest is in write_back.cc.
  std::string RequireSynced(const std::string& path) const;
  Expected<std::string> ReceiveContent(MemoryCharge& memory);
  Expected<void> ApplyRemoval(const Files& files, const std::string& path);
  // Returns the file's new version.
  Expected<std::string> ApplyEntry(const Files& files, const Entry& entry);

  const std::shared_ptr<Link> link_;
  const std::vector<std::string> folders_;
  TaskMutex mutex_;
  std::optional<Channel> channel_;  // Dropped if an exchange is cut short.
  bool has_begun_ = false;
  Manifest sent_;  // What both sides had when they last agreed.
};

// Holds the turn's channel for one request and its answer.
class Turn::Exchange {
 public:
  explicit Exchange(Turn& turn) : turn_(turn), lock_(turn.mutex_) {}
  ~Exchange() {
    if (!complete_) turn_.channel_.reset();
  }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;

  void Complete() { complete_ = true; }

 private:
  Turn& turn_;
  const std::lock_guard<TaskMutex> lock_;
  bool complete_ = false;
};

// The errno of a kFailure or kNoProgram.
Error FarError(const std::string& field);

}  // namespace shunt::runtime::remote
