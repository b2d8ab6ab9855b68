#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text/scan.h"

namespace shunt::net {

// Swaps texts that must stay hidden, however JSON, a URL or HTML escapes their punctuation. One
// task uses it at a time.
class Scrubber {
 public:
  void Add(std::string hidden, std::string shown);
  bool empty() const { return swaps_.empty(); }

  std::string Whole(std::string_view text) const;
  // For a text that comes in pieces. What may be the start of a hidden text is held back until the
  // next piece shows. An empty piece is the end. The result is valid until the next call.
  std::string_view Next(std::string_view piece);
  bool has_swapped() const { return has_swapped_; }
  bool is_holding() const { return !held_.empty(); }

 private:
  struct Swap {
    std::string hidden;
    std::string shown;
    std::vector<Finder> starts;  // Every spelling begins with one of them.
  };
  struct Place {
    std::size_t begin = std::string_view::npos;
    std::size_t end = 0;
  };

  static Place Find(const Swap& swap, std::string_view text, std::size_t from);
  // Appends to `out` up to the end of the last hidden text, and returns the rest.
  std::string_view SwapAll(std::string_view text, std::string& out) const;
  std::size_t LongestUnfinished(std::string_view text) const;

  std::vector<Swap> swaps_;  // The longest first.
  std::string held_;
  std::string joined_;
  std::string out_;
  bool has_swapped_ = false;
};

}  // namespace shunt::net
