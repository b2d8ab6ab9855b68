#pragma once

#include <optional>
#include <string_view>

#include "runtime/remote/protocol.h"

namespace shunt::runtime::remote {

// Carries frames between stdin and stdout and the channels' processes, until the link ends.
void ServeLink();

// ---- For a channel's process, whose stdin is the socket of its channel.

inline constexpr int kChannelFd = 0;

// Both block. They fail once the channel is closed.
std::optional<Message> Receive();
bool Send(Kind kind, std::string_view payload = {});

bool WriteAll(int fd, std::string_view bytes);

void ServeCommand(const Fields& request);
void ServeSync(const Fields& folders);

}  // namespace shunt::runtime::remote
