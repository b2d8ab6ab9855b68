#pragma once

#include <span>
#include <string>
#include <string_view>

#include "toolkit/command.h"

namespace shunt {

// Receives a command's words, sorted into options and operands, in the order typed.
class WordSink {
 public:
  virtual void OnOption(const Option& option, Setter::Value value) = 0;
  virtual void OnOperand(std::string_view word) = 0;
  // A word that the spec does not allow. If this returns, parsing goes on with the next one.
  virtual void OnMistake(std::string message) = 0;
  // Comes before the OnMistake() of an option that the spec does not have.
  virtual void OnUnknown(std::string_view /*option*/) {}

 protected:
  ~WordSink() = default;
};

enum class Request { kRun, kHelp, kVersion };

// Parses as GNU's getopt_long does. `words` does not include the command's name.
Request ParseWords(const Command& command, std::span<const std::string> words, WordSink& sink);

}  // namespace shunt
