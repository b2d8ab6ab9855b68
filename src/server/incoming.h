#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace shunt::server {

// One message, as a transport receives it in pieces. It holds bounded memory, and finds the id even
// of a message that cannot be parsed: a client waits for ever on an error that has none.
// One thread uses it at a time.
class Incoming {
 public:
  void Append(std::string_view piece);

  // The limit that the message passes, if any. text() is then of no use.
  std::string_view excess() const { return excess_; }
  const std::string& text() const { return text_; }
  // The JSON text of the top-level "id", or empty.
  const std::string& id() const { return id_; }

 private:
  void Scan(char byte);
  void EndMember();

  std::string text_;
  std::string_view excess_;
  std::string id_;
  std::string member_;  // The start of the current top-level member, without white space.
  std::size_t depth_ = 0;
  std::size_t values_ = 0;
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace shunt::server
