#pragma once

#include <memory>
#include <string>

#include "base/tasks/wait.h"
#include "vfs/s3/settings.h"

namespace shunt::s3 {

// The credentials of one mount: those of its settings, or else what AWS's own tools would find,
// renewed before they expire. Thread-safe.
class CredentialSource {
 public:
  explicit CredentialSource(const BucketSettings& settings);

  // With no access key if there are none.
  Expected<Credentials> Get();

 private:
  const std::string profile_;
  const std::string ca_bundle_;
  TaskMutex mutex_;
  Credentials current_;
  // In seconds since the Unix epoch, since a steady clock stops while a laptop sleeps.
  double renew_at_;
  double expires_at_ = 0;
};

}  // namespace shunt::s3
