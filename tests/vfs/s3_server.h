#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <string>

#include "shunt/settings.h"

namespace shunt {

int FreePort();

// MinIO on loopback, with one bucket.
class S3Server {
 public:
  // Starts on first use, and ends with the program.
  static S3Server& Shared();
  ~S3Server();

  // The config of a mount that is empty.
  Settings NewMount();

 private:
  S3Server();

  Settings Config() const;

  std::filesystem::path folder_;
  std::string address_;
  pid_t pid_ = 0;
  int mounts_ = 0;
};

}  // namespace shunt
