#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What shunt and the helper say to each other. The link carries frames, which make up channels:
// byte streams with back-pressure, each served by a process of its own. A channel carries messages.
// shunt uploads the helper that it was built with, so both ends share version and byte order.

namespace shunt::runtime::remote {

inline constexpr std::size_t kLargestPayload = 64 << 10;
inline constexpr std::size_t kLargestMessage = 16 << 20;
// How much may be sent on a channel ahead of its reader, and how much one kCredit gives back.
inline constexpr std::size_t kWindow = 1 << 20;
inline constexpr std::size_t kCreditStep = kWindow / 4;

enum class Kind : std::uint32_t {
  // Frames.
  kOpen,
  kBytes,
  kCredit,
  kClose,  // To the helper: kill what runs there. From it: the channel's process has ended.
  kPing,   // Comes back.

  // Messages of a channel that runs a command.
  kRun,          // Directory, umask, seconds to live, number of words, words, variables.
  kStdin,        // Bytes; none at the end.
  kStdout,       // Bytes.
  kStderr,       // Bytes.
  kExit,         // Status, signal, how many bytes of stdin were read.
  kNoDirectory,  // errno.
  kNoProgram,    // errno.

  // Messages of a channel that syncs folders.
  kSync,     // The folders. Answered, once it is our turn, with kVersion for each file of ours.
  kVersion,  // Path, version. An empty version is unknown.
  kPut,      // The fields of an Entry. A regular file's kContent follows.
  kContent,  // Bytes; none at the end.
  kRemove,   // Path.
  kSettle,   // Answered with kKept and kFailure for what was put and removed.
  kKept,     // Path that was left alone, since a running command has changed it.
  kCollect,  // Answered with kRemove, kPut and kFailure for what commands have changed.
  kFailure,  // Path, errno.
  kDone,     // Ends an answer.
};

struct Header {
  Kind kind;
  std::uint32_t channel;  // 0 in a message.
  std::uint32_t size;
};

inline void Append(std::string& out, Kind kind, std::uint32_t channel, std::string_view payload) {
  const Header header{kind, channel, static_cast<std::uint32_t>(payload.size())};
  out.append(reinterpret_cast<const char*>(&header), sizeof header).append(payload);
}

inline std::optional<Header> PeekHeader(std::string_view bytes) {
  if (bytes.size() < sizeof(Header)) return std::nullopt;
  Header header{};
  std::memcpy(&header, bytes.data(), sizeof header);
  return header;
}

struct Message {
  Kind kind;
  std::string payload;
};

using Fields = std::vector<std::string>;

inline std::string Pack(const Fields& fields) {
  std::string payload;
  for (const std::string& field : fields) payload.append(field.c_str()).push_back('\0');
  return payload;
}

// Pads to `least` fields.
inline Fields Unpack(std::string_view payload, std::size_t least = 0) {
  Fields fields;
  for (std::size_t end = 0; (end = payload.find('\0')) != std::string_view::npos;) {
    fields.emplace_back(payload.substr(0, end));
    payload.remove_prefix(end + 1);
  }
  fields.resize(std::max(fields.size(), least));
  return fields;
}

// 0 for what is not a number.
inline std::int64_t ToNumber(const std::string& field) {
  return std::strtoll(field.c_str(), nullptr, 10);
}

// A file on its way from one side to the other.
struct Entry {
  enum class Type : char { kFile = 'f', kDirectory = 'd', kLink = 'l' };

  static Entry From(std::string_view payload) {
    const Fields fields = Unpack(payload, 6);
    return {.path = fields[0],
            .type = static_cast<Type>(fields[1][0]),
            .mode = static_cast<std::uint32_t>(ToNumber(fields[2]) & 0777),
            .seconds = ToNumber(fields[3]),
            .nanoseconds = static_cast<std::int32_t>(
                std::clamp<std::int64_t>(ToNumber(fields[4]), 0, 999'999'999)),
            .target = fields[5]};
  }

  std::string Payload() const {
    return Pack({path, std::string(1, static_cast<char>(type)), std::to_string(mode),
                 std::to_string(seconds), std::to_string(nanoseconds), target});
  }

  std::string path;
  Type type = Type::kFile;
  std::uint32_t mode = 0;
  std::int64_t seconds = 0;  // Of the last modification.
  std::int32_t nanoseconds = 0;
  std::string target;  // Of a link.
};

}  // namespace shunt::runtime::remote
