#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "toolkit/command.h"
#include "toolkit/context.h"

namespace shunt {

// For an option that has only a short or only a long spelling.
inline constexpr char kNoLetter = '\0';
inline constexpr std::string_view kNoName;

namespace detail {
void AddOption(Command& command, char letter, std::string_view name, Option::Takes takes,
               std::string_view placeholder, std::string_view help, const Setter& setter);
void Store(std::string& target, std::string_view value);
void Store(std::optional<std::string>& target, std::string_view value);
void Store(std::vector<std::string>& target, std::string_view value);
}  // namespace detail

// Declares a command. Option parsing, --help, the manual and the policy's view all come from this.
// Options apply to a default-made `Args` in the order typed, and their functions may Die(). Every
// text is a literal. Long options may be abbreviated, and --help and --version are provided.
template <typename Args>
class Spec {
 public:
  using Text = std::string_view;

  // `synopsis` follows the name in the usage line, as in "[OPTION]... [FILE]...".
  Spec(Text name, Text synopsis, Text summary) {
    command_.name = name;
    command_.synopsis = synopsis;
    command_.summary = summary;
    command_.make_args = [] {
      return Command::ArgsPtr(new Args(), [](void* args) { delete static_cast<Args*>(args); });
    };
  }

  // ---- Options without a value.

  Spec& Flag(char letter, Text name, bool Args::* member, Text help) {
    return Flag(letter, name, member, true, help);
  }
  // Sets a member of an enumeration or integer type to `value`.
  template <typename T>
  Spec& Flag(char letter, Text name, T Args::* member, std::type_identity_t<T> value, Text help) {
    const auto apply = [](const Setter& self, void* args, Setter::Value) {
      Member<T>(self, args) = static_cast<T>(self.constant);
    };
    return Add(letter, name, Takes::kNothing, {}, help,
               {apply, std::bit_cast<std::ptrdiff_t>(member), static_cast<std::int64_t>(value)});
  }
  Spec& Flag(char letter, Text name, void (*set)(Args&), Text help) {
    const auto apply = [](const Setter& self, void* args, Setter::Value) {
      reinterpret_cast<void (*)(Args&)>(self.function)(*static_cast<Args*>(args));
    };
    return Add(letter, name, Takes::kNothing, {}, help, {apply, 0, 0, Erase(set)});
  }
  // Only for an option that asks for what already happens. Its help says so.
  Spec& Implied(char letter, Text name, Text help) {
    return Add(letter, name, Takes::kNothing, {}, help, {});
  }

  // ---- Options with a value.

  // The member is a string, an optional string, or a vector of strings that collects every use.
  template <typename T>
  Spec& Value(char letter, Text name, Text placeholder, T Args::* member, Text help) {
    return Add(letter, name, Takes::kValue, placeholder, help, Storing(member));
  }
  Spec& Value(char letter, Text name, Text placeholder, void (*set)(Args&, Text), Text help) {
    return Add(letter, name, Takes::kValue, placeholder, help, Calling(set));
  }
  // The value must be attached: -iSUFFIX, --color=WHEN.
  Spec& OptionalValue(char letter, Text name, Text placeholder,
                      void (*set)(Args&, std::optional<Text>), Text help) {
    const auto apply = [](const Setter& self, void* args, Setter::Value value) {
      reinterpret_cast<void (*)(Args&, Setter::Value)>(self.function)(*static_cast<Args*>(args),
                                                                      value);
    };
    return Add(letter, name, Takes::kOptionalValue, placeholder, help, {apply, 0, 0, Erase(set)});
  }

  // ---- These refine the option that was declared last.

  Spec& Also(char letter) {
    command_.options.back().letters += letter;
    return *this;
  }
  Spec& Also(Text name) {
    command_.options.back().names.push_back(name);
    return *this;
  }
  // -5 gives it the value 5.
  Spec& AlsoAsDashNumber() { return Set(command_.options.back().takes_dash_number, true); }
  // It takes the next two words, which are stored one after the other. Its role is the second's.
  Spec& TakesTwoValues() { return Set(command_.options.back().takes, Takes::kTwoValues); }
  // Its value is a path.
  Spec& As(Role role) { return Set(command_.options.back().role, role); }

  // ---- Operands. Without these, any operand is an error.

  Spec& Operands(std::vector<std::string> Args::* member, Role role) {
    command_.operands = Storing(member);
    return Set(command_.operand_role, role);
  }
  // For a command that must see options and operands in the order typed.
  Spec& Operands(void (*add)(Args&, Text), Role role) {
    command_.operands = Calling(add);
    return Set(command_.operand_role, role);
  }

  // ---- The rest.

  Spec& ParsedAs(Command::Parsing parsing) { return Set(command_.parsing, parsing); }
  // Claims words that start with a dash as operands, such as negative numbers.
  Spec& OperandIf(bool (*test)(Text word)) { return Set(command_.is_operand, test); }
  // Turns an old syntax into options before parsing. The words do not include the name.
  Spec& Rewrite(void (*rewrite)(std::vector<std::string>& words)) {
    return Set(command_.rewrite, rewrite);
  }
  // The status of a usage error, and of Die(). By default, 1.
  Spec& FailsWith(int status) { return Set(command_.failure_status, status); }
  Spec& Connects() { return Set(command_.connects, true); }
  Spec& TakesNoAbbreviations() { return Set(command_.abbreviates, false); }
  // The real program would not see what this one does, so it never takes over.
  Spec& HasNoRealTwin() { return Set(command_.has_real_twin, false); }
  // For a command whose operands hold options: names one that it lacks. `words` has no name.
  Spec& Lacks(std::optional<std::string> (*find)(std::span<const std::string> words)) {
    return Set(command_.find_lacking, find);
  }
  // Further paragraphs for --help and the manual.
  Spec& Details(Text details) { return Set(command_.details, details); }
  // Adds to the policy's view where one role does not fit every operand. It may Die().
  Spec& Inspect(void (*inspect)(const Args&, Usage&)) {
    command_.call_inspect = [](void (*function)(), void* args, Usage& usage) {
      reinterpret_cast<void (*)(const Args&, Usage&)>(function)(*static_cast<Args*>(args), usage);
    };
    return Set(command_.inspect_function, Erase(inspect));
  }

  // Ends the declaration. `run` returns the exit status.
  Command Runs(int (*run)(Context&, const Args&)) {
    command_.run_function = Erase(run);
    command_.call_run = [](void (*function)(), Context& ctx, void* args) {
      return reinterpret_cast<int (*)(Context&, const Args&)>(function)(ctx,
                                                                        *static_cast<Args*>(args));
    };
    return std::move(command_);
  }

 private:
  using Takes = Option::Takes;

  template <typename Function>
  static auto Erase(Function* function) {
    return reinterpret_cast<void (*)()>(function);
  }
  template <typename T>
  static T& Member(const Setter& setter, void* args) {
    return static_cast<Args*>(args)->*std::bit_cast<T Args::*>(setter.member);
  }
  template <typename T>
  static Setter Storing(T Args::* member) {
    const auto apply = [](const Setter& self, void* args, Setter::Value value) {
      detail::Store(Member<T>(self, args), *value);
    };
    return {apply, std::bit_cast<std::ptrdiff_t>(member)};
  }
  static Setter Calling(void (*set)(Args&, Text)) {
    const auto apply = [](const Setter& self, void* args, Setter::Value value) {
      reinterpret_cast<void (*)(Args&, Text)>(self.function)(*static_cast<Args*>(args), *value);
    };
    return {apply, 0, 0, Erase(set)};
  }

  Spec& Add(char letter, Text name, Takes takes, Text placeholder, Text help,
            const Setter& setter) {
    detail::AddOption(command_, letter, name, takes, placeholder, help, setter);
    return *this;
  }
  template <typename T>
  Spec& Set(T& field, std::type_identity_t<T> value) {
    field = value;
    return *this;
  }

  Command command_;
};

}  // namespace shunt
