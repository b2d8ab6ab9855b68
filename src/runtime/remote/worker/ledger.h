#pragma once

#include <map>
#include <string>

#include "base/io/unique_fd.h"

namespace shunt::runtime::remote {

// The files of one synced folder that shunt has put there, or that its commands have made. No
// others are ever removed. It outlasts the helper, and holding it is what makes sessions take
// turns.
class Ledger {
 public:
  struct Record {
    std::string version;  // shunt's name for the file's state.
    std::string stamp;    // What stat(2) said of the file in that state.
  };

  // Where ledgers are kept, or empty if there is no such place.
  static std::string FindHome();

  // Waits for its turn. False, with errno set, if it fails or the channel closes first.
  bool Open(const std::string& home, const std::string& folder);
  bool Save();

  std::map<std::string, Record> records;

 private:
  UniqueFd lock_;
  std::string path_;
  std::string saved_;
};

}  // namespace shunt::runtime::remote
