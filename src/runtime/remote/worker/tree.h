#pragma once

#include <map>
#include <string>

#include "runtime/remote/protocol.h"

// The far side's files. Whatever returns an int returns an errno, or 0.

namespace shunt::runtime::remote {

// What stat(2) says of a file, such that any change to the file changes it. Empty for a file that
// is absent, or neither regular, a directory nor a link.
std::string StampOf(const std::string& path);

struct Survey {
  // Adds all that is below `folder`, except for shunt's own folders.
  void Add(const std::string& folder);
  // Whether `path` is below a directory that could not be listed.
  bool IsUnseen(const std::string& path) const;

  std::map<std::string, std::string> stamps;
  std::map<std::string, int> unreadable;
};

// Waits until a change to any file stamped so far would get a later time.
void AwaitNextTick();

int MakeDirectories(const std::string& path);
int RemoveEntry(const std::string& path);
// Takes a regular file's content from the channel, also if it fails.
int StoreEntry(const Entry& entry);
void SkipContent(const Entry& entry);
// A failure after the content has begun is sent in place of its end.
int SendEntry(const std::string& path);

std::string FailurePayload(const std::string& path, int error);

}  // namespace shunt::runtime::remote
