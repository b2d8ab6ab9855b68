#pragma once

#include <optional>
#include <string_view>

#include "commands/jq/engine/json.h"

namespace shunt::commands::jq {

// Reads values from texts that follow one another, and are cut between tokens, as lines are. The
// texts must outlive the values. The pool may be cleared while it is_idle().
class JsonReader {
 public:
  explicit JsonReader(Pool& pool) : pool_(pool), parts_(pool) {}

  // Consumes `text` up to the end of the next value. None if `text` is used up first.
  std::optional<Json> Next(std::string_view& text);
  // Whether it is between two values.
  bool is_idle() const { return open_.empty(); }

 private:
  enum class Expects : std::uint8_t { kValue, kValueOrEnd, kKey, kKeyOrEnd, kColon, kCommaOrEnd };

  struct Container {
    std::size_t start;  // In `parts_`.
    bool is_object;
  };

  void Open(bool is_object);
  Json Close();
  Json TakeScalar(std::string_view& text);

  Pool& pool_;
  std::vector<Container> open_;
  Values parts_;  // Of the open containers.
  Expects expects_ = Expects::kValue;
};

// Likewise, but with -R each line is a string.
class InputReader {
 public:
  InputReader(Pool& pool, bool is_raw) : json_(pool), is_raw_(is_raw) {}

  std::optional<Json> Next(std::string_view& text);
  bool is_idle() const { return json_.is_idle(); }

 private:
  JsonReader json_;
  const bool is_raw_;
};

// `text` must hold exactly one value.
Json ReadJson(Pool& pool, std::string_view text);

}  // namespace shunt::commands::jq
