#pragma once

#include "net/http/message.h"
#include "net/scrubber.h"

namespace shunt::net {

// Asks for an answer in which a value can be found: whole, and not compressed.
void AskForPlainAnswer(MessageHead& request);

// Passes a response on with placeholders for values. Its length may change, and so may its framing.
Expected<void> SendScrubbed(MessageHead& head, MessageReader& body, const Scrubber& scrubber,
                            bool may_chunk, Channel& client);

}  // namespace shunt::net
