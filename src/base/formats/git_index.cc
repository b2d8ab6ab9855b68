#include "base/formats/git_index.h"

#include <cstdint>

#include "base/tasks/budget.h"

namespace shunt {
namespace {

constexpr std::size_t kHeaderSize = 12;
// An entry starts with the times, ids, mode and size of its file.
constexpr std::size_t kStatusSize = 40;
constexpr std::size_t kModeOffset = 24;
constexpr std::uint32_t kLengthBits = 0xfff;
constexpr std::uint32_t kHasMoreFlags = 0x4000;
constexpr std::size_t kAlignment = 8;

std::uint32_t BigEndian(std::string_view bytes) {
  std::uint32_t value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<unsigned char>(byte);
  return value;
}

// git's own form, in which each further byte also adds one.
std::size_t TakeVariableNumber(std::string_view& rest) {
  std::size_t value = SIZE_MAX;
  for (bool goes_on = true; goes_on && !rest.empty(); rest.remove_prefix(1)) {
    const auto byte = static_cast<unsigned char>(rest.front());
    value = (value + 1) << 7 | (byte & 0x7FU);
    goes_on = (byte & 0x80U) != 0;
  }
  return value;
}

std::optional<std::vector<GitIndexEntry>> Parse(std::string_view index, std::size_t hash_size) {
  if (index.size() < kHeaderSize || !index.starts_with("DIRC")) return std::nullopt;
  const std::uint32_t version = BigEndian(index.substr(4, 4));
  if (version < 2 || version > 4) return std::nullopt;
  std::vector<GitIndexEntry> entries;
  MemoryCharge charge;
  std::string_view rest = index.substr(kHeaderSize);
  for (std::uint32_t left = BigEndian(index.substr(8, 4)); left > 0; --left) {
    CheckBudget();
    std::size_t fixed = kStatusSize + hash_size + 2;
    if (rest.size() < fixed + 2) return std::nullopt;
    const std::uint32_t flags = BigEndian(rest.substr(fixed - 2, 2));
    if ((flags & kHasMoreFlags) != 0) fixed += 2;
    std::string staged(rest.substr(kModeOffset, 4));
    staged += rest.substr(kStatusSize, fixed - kStatusSize);
    rest.remove_prefix(fixed);

    // Version 4 gives how much to drop from the end of the last path, and then what to add.
    std::string path = version == 4 && !entries.empty() ? entries.back().path : "";
    const std::size_t dropped = version == 4 ? TakeVariableNumber(rest) : 0;
    const std::size_t length = rest.find('\0');
    if (dropped > path.size() || length == std::string_view::npos) return std::nullopt;
    path.replace(path.size() - dropped, dropped, rest.substr(0, length));
    if (std::min<std::size_t>(path.size(), kLengthBits) != (flags & kLengthBits))
      return std::nullopt;
    const std::size_t padding = version == 4 ? 1 : kAlignment - (fixed + length) % kAlignment;
    if (length + padding > rest.size()) return std::nullopt;
    rest.remove_prefix(length + padding);
    charge.Add(path.size() + staged.size() + sizeof(GitIndexEntry));
    entries.push_back({std::move(path), std::move(staged)});
  }
  return entries;
}

}  // namespace

// The index does not name its hash, but with the wrong size its paths have the wrong lengths.
std::optional<std::vector<GitIndexEntry>> ParseGitIndex(std::string_view index) {
  constexpr std::size_t kSha1Size = 20;
  constexpr std::size_t kSha256Size = 32;
  return Parse(index, kSha1Size).or_else([&] { return Parse(index, kSha256Size); });
}

}  // namespace shunt
