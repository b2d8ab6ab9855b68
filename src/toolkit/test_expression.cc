#include "toolkit/test_expression.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <compare>

#include "base/tasks/budget.h"
#include "base/text/text.h"
#include "toolkit/programs.h"
#include "toolkit/quote.h"

namespace shunt {
namespace {

struct TestError {
  std::string message;
};

// An integer of any size.
struct Integer {
  std::strong_ordering operator<=>(const Integer& other) const {
    if (negative != other.negative) return other.negative <=> negative;
    const auto magnitude = std::pair(digits.size(), digits);
    const auto other_magnitude = std::pair(other.digits.size(), other.digits);
    return negative ? other_magnitude <=> magnitude : magnitude <=> other_magnitude;
  }

  bool negative = false;
  std::string_view digits;  // Without leading zeros.
};

bool IsIntegerOperator(std::string_view op) {
  return op == "-eq" || op == "-ne" || op == "-lt" || op == "-le" || op == "-gt" || op == "-ge";
}

bool IsOptionLike(std::string_view word) { return word.size() == 2 && word.front() == '-'; }

bool IsFileOperator(std::string_view op) { return op == "-nt" || op == "-ot" || op == "-ef"; }

bool Satisfies(std::strong_ordering order, std::string_view op) {
  if (op == "-eq") return order == 0;
  if (op == "-ne") return order != 0;
  if (op == "-lt") return order < 0;
  if (op == "-le") return order <= 0;
  return op == "-gt" ? order > 0 : order >= 0;
}

class Evaluator {
 public:
  Evaluator(std::span<const std::string> words, const Files& files, CommandCatalog& catalog,
            const ShellTest& shell_test)
      : words_(words), files_(files), catalog_(catalog), shell_test_(shell_test) {}

  bool Evaluate() {
    const bool value = !words_.empty() && ByCount(words_.size());
    if (left() == 0) return value;
    if (!is_bash()) Fail("extra argument {}", Peek());
    Fail(Peek().starts_with('-') ? "syntax error: `{}' unexpected" : "too many arguments", Peek());
  }

 private:
  bool is_bash() const { return static_cast<bool>(shell_test_); }
  std::size_t left() const { return words_.size() - next_; }
  std::string_view Peek(std::size_t ahead = 0) const { return words_[next_ + ahead]; }
  std::string_view Take() { return words_[next_++]; }

  bool TakeIf(std::string_view word) {
    if (left() == 0 || Peek() != word) return false;
    ++next_;
    return true;
  }

  [[noreturn]] void Fail(std::string_view format, std::string_view word) const {
    throw TestError{
        fmt::format(fmt::runtime(format), is_bash() ? std::string(word) : QuoteValue(word))};
  }

  [[noreturn]] void FailAtEnd() const {
    Fail(is_bash() ? "argument expected" : "missing argument after {}", words_.back());
  }

  bool IsUnary(std::string_view word) const {
    if (word.size() != 2 || word[0] != '-') return false;
    if (std::string_view("aovR").contains(word[1])) return is_bash();
    return std::string_view("nzt").contains(word[1]) || IsFileTest(word[1]);
  }

  bool IsBinary(std::string_view word) const {
    if (word == "=" || word == "==" || word == "!=") return true;
    if (word == "<" || word == ">") return is_bash();
    return IsIntegerOperator(word) || IsFileOperator(word);
  }

  // POSIX settles up to four words by their number, so that operands may look like operators.
  bool ByCount(std::size_t count) {
    if (count == 1) return !Take().empty();
    if (count > 4) return Or();
    if (count == 3 && IsBinary(Peek(1))) return Binary();
    if (count == 3 && is_bash() && (Peek(1) == "-a" || Peek(1) == "-o")) return JoinTwoStrings();
    if (TakeIf("!")) return !ByCount(count - 1);
    if (count == 2) {
      if (IsUnary(Peek())) return Unary();
      if (!is_bash() && !IsOptionLike(Peek())) FailAtEnd();
      Fail("{}: unary operator expected", Peek());
    }
    if (Peek() == "(" && Peek(count - 1) == ")") {
      ++next_;
      const bool value = ByCount(count - 2);
      ++next_;
      return value;
    }
    if (count == 4 || Peek(1) == "-a" || Peek(1) == "-o") return Or();
    Fail("{}: binary operator expected", Peek(1));
  }

  bool JoinTwoStrings() {
    const bool first = !Take().empty();
    const bool both = Take() == "-a";
    const bool second = !Take().empty();
    return both ? first && second : first || second;
  }

  // Neither operator short-circuits, so a mistake on the right is always found.
  bool Or() {
    bool value = And();
    while (TakeIf("-o")) value |= And();
    return value;
  }

  bool And() {
    bool value = Term();
    while (TakeIf("-a")) value &= Term();
    return value;
  }

  bool Term() {
    CheckStack();
    CheckBudget();
    if (left() == 0) FailAtEnd();
    if (TakeIf("!")) return !Term();
    if (TakeIf("(")) return Group();
    if (left() >= 3 && IsBinary(Peek(1))) return Binary();
    if (left() >= 4 && AtLength() && IsIntegerOperator(Peek(2))) return Binary();
    if (IsUnary(Peek()) && left() >= 2) return Unary();
    if (!is_bash() && IsUnary(Peek())) FailAtEnd();
    if (!is_bash() && IsOptionLike(Peek())) Fail("{}: unary operator expected", Peek());
    return !Take().empty();
  }

  bool Group() {
    if (left() == 0) FailAtEnd();
    std::size_t count = 1;
    while (count < left() && count <= 4 && Peek(count) != ")") ++count;
    const bool value = is_bash() ? Or() : ByCount(count);
    if (left() == 0) Fail(is_bash() ? "`)' expected" : "‘)’ expected", {});
    if (TakeIf(")")) return value;
    Fail(is_bash() ? "`)' expected, found {}" : "‘)’ expected, found {}", Peek());
  }

  bool Unary() {
    const char letter = Take()[1];
    const std::string_view operand = Take();
    if (letter == 'n') return !operand.empty();
    if (letter == 'z') return operand.empty();
    if (letter == 't') {
      if (!is_bash()) ToInteger(operand);
      return false;  // No descriptor of a session is a terminal.
    }
    return IsFileTest(letter) ? TestFile(files_, catalog_, letter, operand)
                              : shell_test_(letter, operand);
  }

  // GNU's "-l STRING" stands for the length of STRING.
  bool AtLength() const { return !is_bash() && left() >= 2 && Peek() == "-l"; }

  bool Binary() {
    if (IsIntegerOperator(Peek(1)) || !IsBinary(Peek(1))) return CompareIntegers();
    const std::string_view first = Take();
    const std::string_view op = Take();
    const std::string_view second = Take();
    if (IsFileOperator(op)) return CompareFiles(files_, op, first, second);
    if (op == "<") return first < second;
    if (op == ">") return first > second;
    return (first == second) == (op != "!=");
  }

  bool CompareIntegers() {
    std::string first_length;
    std::string second_length;
    const Integer first = IsIntegerOperator(Peek(1)) ? ToInteger(Take()) : Operand(first_length);
    const std::string_view op = Take();
    return Satisfies(first <=> Operand(second_length), op);
  }

  Integer Operand(std::string& length) {
    if (!AtLength()) return ToInteger(Take());
    ++next_;
    length = std::to_string(Take().size());
    return ToInteger(length);
  }

  Integer ToInteger(std::string_view word) const {
    // As strtol(3) does, bash also skips newlines at the start.
    std::string_view digits = word.substr(0, word.find_last_not_of(" \t") + 1);
    while (!digits.empty() && (is_bash() ? IsSpace : IsBlank)(digits.front()))
      digits.remove_prefix(1);
    const bool minus = digits.starts_with('-');
    if (minus || digits.starts_with('+')) digits.remove_prefix(1);
    const bool is_number = !digits.empty() && std::ranges::all_of(digits, IsDigit);
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    const Integer value{minus && !digits.empty(), digits};
    constexpr Integer kLeast{true, "9223372036854775808"};
    constexpr Integer kMost{false, "9223372036854775807"};
    if (is_number && (!is_bash() || (value >= kLeast && value <= kMost))) return value;
    Fail(is_bash() ? "{}: integer expression expected" : "invalid integer {}", word);
  }

  std::span<const std::string> words_;
  const Files& files_;
  CommandCatalog& catalog_;
  const ShellTest& shell_test_;
  std::size_t next_ = 0;
};

bool TestRealFile(const Files& files, char letter, std::string_view path) {
  if (letter == 'r') return files.Access(path, Permission::kRead).has_value();
  if (letter == 'w') return files.Access(path, Permission::kWrite).has_value();
  if (letter == 'x') return files.Access(path, Permission::kExecute).has_value();
  const bool asks_for_link = letter == 'h' || letter == 'L';
  const Expected<FileInfo> info = files.Stat(path, asks_for_link ? Follow::kNo : Follow::kYes);
  if (!info) return false;
  if (asks_for_link) return info->is_symlink();
  switch (letter) {
    case 'b': return info->type == FileType::kBlockDevice;
    case 'c': return info->type == FileType::kCharDevice;
    case 'd': return info->is_directory();
    case 'f': return info->is_regular();
    case 'p': return info->type == FileType::kPipe;
    case 'S': return info->type == FileType::kSocket;
    case 'g': return (info->mode & S_ISGID) != 0;
    case 'k': return (info->mode & S_ISVTX) != 0;
    case 'u': return (info->mode & S_ISUID) != 0;
    case 's': return info->size > 0;
    case 'N': return info->modified > info->accessed;
    default: return true;  // It exists, and the session's user and group own every file.
  }
}

}  // namespace

bool IsFileTest(char letter) { return std::string_view("abcdefghkprsuwxGLNOS").contains(letter); }

bool TestFile(const Files& files, CommandCatalog& catalog, char letter, std::string_view path) {
  if (TestRealFile(files, letter, path)) return true;
  // A command that needs no file still has a path, as in [ -x "$(command -v ls)" ].
  return std::string_view("aefrsx").contains(letter) && path.contains("/bin/") &&
         !files.Stat(path) && !FindPrograms(catalog, path, {}, files).empty();
}

bool CompareFiles(const Files& files, std::string_view op, std::string_view left,
                  std::string_view right) {
  if (op == "-ot") std::swap(left, right);
  const Expected<FileInfo> first = files.Stat(left);
  const Expected<FileInfo> second = files.Stat(right);
  if (op == "-ef") return first && second && first->IsSameFile(*second);
  return first && (!second || first->modified > second->modified);
}

Expected<bool> EvaluateTest(std::span<const std::string> words, const Files& files,
                            CommandCatalog& catalog, const ShellTest& shell_test) {
  try {
    return Evaluator(words, files, catalog, shell_test).Evaluate();
  } catch (TestError& error) {
    return Fail("{}", error.message);
  }
}

}  // namespace shunt
