#pragma once

// What each change of an overlay means to the git repository that it lies in, if any.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vfs/overlay/overlay.h"

namespace shunt::workspace {

enum class GitRole : std::uint8_t {
  kFile,     // Also outside any repository.
  kIgnored,  // Untracked, and covered by a .gitignore or by .git/info/exclude.
  kData,     // In .git: an object, a ref, the index and the like.
  kSetting,  // Anything else in .git, such as a hook or the config.
};

// One role for each of `changes`, which are all of the overlay's. Nothing is ignored at or below an
// ignored path that is among `named`.
std::vector<GitRole> FindGitRoles(Overlay& overlay, std::span<const OverlayChange> changes,
                                  std::span<const std::string> named);

// The path up to its first component that is called .git, or nothing.
std::string_view GitDirectoryIn(std::string_view path);
// Whether git writes it anew each time, so that the host's version is no loss.
bool IsGitScratch(std::string_view path);

// A small file as the workspace or the host has it. Empty if there is none.
std::string ReadInWorkspace(Overlay& overlay, const std::string& path);
std::string ReadOnHost(Overlay& overlay, const std::string& path);

}  // namespace shunt::workspace
