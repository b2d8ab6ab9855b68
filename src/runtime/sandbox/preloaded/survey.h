#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace shunt::runtime::sandbox {

// A look at several of the system's files in one round trip, with no descriptor handed over. The
// program fills in the questions and calls Service::kSurvey.
struct Survey {
  struct Question {
    std::uint8_t wants_content;
    std::array<char, 511> path;  // Absolute.
  };

  struct Finding {
    // With the first, only the usual calls can tell.
    enum class Kind : std::uint8_t { kUntold, kMissing, kFound };

    Kind kind = Kind::kUntold;
    std::uint32_t mode = 0;
    std::int64_t size = 0;
    double modified = 0;     // In seconds, rounded as CPython does.
    std::size_t length = 0;  // Of the content. A directory's is its names, with NUL between.
  };

  static constexpr std::size_t kMostQuestions = 8;

  std::array<Question, kMostQuestions> questions;
  std::array<Finding, kMostQuestions> findings;
  std::array<char, 256 << 10> contents;  // One after another.
};

}  // namespace shunt::runtime::sandbox
