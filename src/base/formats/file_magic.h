#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

struct magic_set;

namespace shunt {

// Tells what kind of data some bytes are, with libmagic. The library is loaded on first use, so
// that it adds nothing to the start of a program that never asks. One task uses it at a time.
class FileMagic {
 public:
  struct Options {
    bool mime_type = false;
    bool mime_encoding = false;
    bool extension = false;
    bool keep_going = false;
    bool raw = false;
  };

  // The library looks no further into a file.
  static constexpr std::size_t kMostBytes = 7 << 20;

  explicit FileMagic(Options options) : options_(options) {}
  ~FileMagic();
  FileMagic(const FileMagic&) = delete;
  FileMagic& operator=(const FileMagic&) = delete;

  // `start` is the whole file, or its first kMostBytes.
  Expected<std::string> Describe(std::string_view start);

 private:
  Expected<void> Open();

  const Options options_;
  magic_set* cookie_ = nullptr;
};

}  // namespace shunt
