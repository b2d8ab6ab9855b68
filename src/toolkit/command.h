#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// A command's spec with its types erased. toolkit/spec.h builds one.

namespace shunt {

class Context;

// What a word means to the policy.
enum class Role : std::uint8_t { kText, kRead, kWrite, kCommand };

// What a command line would do, as far as its words tell.
struct Usage {
  struct Request {
    std::string method;
    std::string host;
    std::uint16_t port = 0;
    std::string path;
    bool has_body = false;
  };

  std::vector<std::string> reads;
  std::vector<std::string> writes;
  std::vector<std::vector<std::string>> commands;  // That it runs.
  std::vector<std::string> scripts;                // Bash text that it runs.
  std::optional<std::string> directory;            // Where it runs them, if not where it is.
  bool adds_words = false;                         // Their words are completed as it runs.
  bool runs_unseen = false;                        // It runs commands that its words do not show.

  std::vector<Request> requests;

  // Filled in by the parser: each option under one canonical name, and the other words.
  std::vector<std::string> options;
  std::vector<std::string> operands;
};

// Stores an option's value in a command's arguments.
struct Setter {
  using Value = std::optional<std::string_view>;

  void (*apply)(const Setter& self, void* args, Value value) = nullptr;
  std::ptrdiff_t member = 0;  // The bits of a pointer to a data member.
  std::int64_t constant = 0;
  void (*function)() = nullptr;
};

struct Option {
  enum class Takes : std::uint8_t { kNothing, kValue, kOptionalValue, kTwoValues };

  std::string letters;                  // Its short spellings.
  std::vector<std::string_view> names;  // Its long ones.
  Takes takes = Takes::kNothing;
  std::string_view placeholder;
  std::string_view help;
  Setter setter;
  Role role = Role::kText;
  bool takes_dash_number = false;
};

struct Command {
  enum class Parsing : std::uint8_t {
    kMixed,         // Options may follow operands, as GNU has it.
    kOptionsFirst,  // The first operand ends the options.
    kNone,          // Every word is an operand, bar a lone --help or --version.
    kLiteral,       // Every word is an operand.
  };
  using ArgsPtr = std::unique_ptr<void, void (*)(void*)>;

  // Parses the words, runs the command, reports its failure and flushes its output.
  int Run(Context& ctx) const;
  // Runs nothing, and makes the best of words that would not parse.
  Usage Inspect(std::span<const std::string> argv) const;
  // The first option that is not in the spec, if the real program of that name might know it.
  std::optional<std::string> FindLackingOption(std::span<const std::string> argv) const;
  std::string Help() const;

  std::string_view name;
  std::string_view synopsis;
  std::string_view summary;
  std::string_view details;
  std::vector<Option> options;
  Parsing parsing = Parsing::kMixed;
  int failure_status = 1;
  bool connects = false;  // Its Usage may have requests.
  bool has_real_twin = true;
  bool abbreviates = true;
  Role operand_role = Role::kText;
  Setter operands;
  bool (*is_operand)(std::string_view word) = nullptr;
  void (*rewrite)(std::vector<std::string>& words) = nullptr;
  std::optional<std::string> (*find_lacking)(std::span<const std::string> words) = nullptr;

  ArgsPtr (*make_args)() = nullptr;
  void (*run_function)() = nullptr;
  int (*call_run)(void (*function)(), Context& ctx, void* args) = nullptr;
  void (*inspect_function)() = nullptr;
  void (*call_inspect)(void (*function)(), void* args, Usage& usage) = nullptr;
};

// Runs `body` as the whole of a command: reports a CommandError or StreamError that leaves it,
// turns a broken pipe into its status, and flushes the output, also when the line is being stopped.
int RunReporting(Context& ctx, int failure_status, int (*body)(Context& ctx, const void* state),
                 const void* state);

}  // namespace shunt
