#pragma once

#include <memory>
#include <string_view>

namespace shunt::server::mcp {

// The way back to the client, which a transport gives with each message. The server lets go of it
// once it has no more to say about that message. It is called from many threads, each time with one
// JSON text that holds no newline.
class Channel {
 public:
  virtual ~Channel() = default;

  virtual void Respond(std::string_view response) = 0;
  // A notification or a request of the server's, ahead of the response.
  virtual void Send(std::string_view message) = 0;
  // Tells apart the clients of one server, whose requests may have the same ids.
  virtual std::string_view client() const { return {}; }
  // Whether nobody is left to hear, which cancels the call.
  virtual bool is_gone() const { return false; }
};

using ChannelPtr = std::shared_ptr<Channel>;

// Gathers responses, and passes them to `outer` as one array when it is let go.
ChannelPtr MakeBatchChannel(ChannelPtr outer);

}  // namespace shunt::server::mcp
