#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "commands/jq/worker/value.h"

namespace shunt::commands::jq {

// Stands in for one of libjq's parsers while the input is valid JSON in objects and arrays, at a
// few times its speed. At anything else it hands over for good, so each message is libjq's own.
// libjq's calls on that parser come here while this exists.
class QuickParser {
 public:
  explicit QuickParser(jv_parser* real);
  ~QuickParser();
  QuickParser(const QuickParser&) = delete;
  QuickParser& operator=(const QuickParser&) = delete;

  // As the jv_parser functions of these names.
  void SetBuffer(std::string_view bytes, bool is_partial);
  int Remaining() const;
  jv Next();

 private:
  enum class Expects : std::uint8_t { kValue, kValueOrEnd, kKey, kKeyOrEnd, kColon, kCommaOrEnd };
  enum class Step : std::uint8_t { kGoOn, kNeedsMore, kGivesUp };

  struct Container {
    jv value;
    bool is_object;
    std::optional<jv> key;  // It awaits its value.
  };

  struct Key {
    std::string name;
    Value value;
  };

  Step TakeToken();
  Step TakeString(bool is_key);
  Step TakeLiteral();
  // These two take over the value. A Value would double the calls into libjq.
  Step Open(jv container, Expects next);
  Step Add(jv value);
  Step Close(bool is_object);
  jv KeyOf(std::string_view name);
  void ForgetUpTo(std::size_t end);
  void DropOpen();
  jv HandOver();

  jv_parser* const real_;
  std::string text_;
  bool is_partial_ = true;
  bool is_drained_ = false;  // What is left of it is no whole token.
  std::size_t start_ = 0;    // Of the value in hand.
  std::size_t at_ = 0;
  std::size_t string_size_ = 0;  // As much of an unfinished string as has been looked at.
  bool has_escapes_ = false;
  Expects expects_ = Expects::kValue;
  std::vector<Container> open_;
  std::optional<jv> finished_;
  std::array<std::optional<Key>, 256> keys_;  // Most come again, and so need no new string.
  // What the real parser would have counted.
  std::size_t lines_ = 0;
  std::size_t columns_ = 0;
};

}  // namespace shunt::commands::jq
