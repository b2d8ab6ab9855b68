#pragma once

#include <optional>
#include <string>

#include "toolkit/context.h"

namespace shunt::commands {

// Cuts the input of xargs into items.
class ItemReader {
 public:
  struct Rules {
    std::optional<char> delimiter;  // If set, nothing else in the input is special.
    bool whole_lines = false;       // Blanks do not end an item.
    std::string end_marker;         // If not empty, an item that ends the input.
    std::size_t longest = 0;
  };
  struct Item {
    std::string text;
    bool ends_line = false;
  };

  ItemReader(Context& ctx, Reader& in, Rules rules)
      : ctx_(ctx), in_(in), rules_(std::move(rules)) {}

  // Nothing at the end. Dies on an unmatched quote or an item that is too long.
  std::optional<Item> Next();

 private:
  std::optional<Item> NextDelimited();
  std::optional<Item> NextQuoted();
  std::optional<char> TakeByte();
  void TakeQuoted(char quote, std::string& text);
  void Append(std::string& text, std::string_view bytes) const;

  Context& ctx_;
  Reader& in_;
  const Rules rules_;
  bool ended_ = false;
  bool warned_of_nul_ = false;
};

}  // namespace shunt::commands
