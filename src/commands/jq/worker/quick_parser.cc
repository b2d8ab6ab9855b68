#include "commands/jq/worker/quick_parser.h"

#include <algorithm>
#include <cstring>

namespace shunt::commands::jq {

// The linker sends libjq's own calls to the wrappers below.
void RealSetBuffer(jv_parser*, const char*, int, int) __asm__("__real_jv_parser_set_buf");
int RealRemaining(jv_parser*) __asm__("__real_jv_parser_remaining");
jv RealNext(jv_parser*) __asm__("__real_jv_parser_next");
int RealIsValidUtf8(const char*, const char*) __asm__("__real_jvp_utf8_is_valid");

namespace {

// libjq's functions have no argument that could carry these.
QuickParser* stand_in = nullptr;
jv_parser* replaced = nullptr;

constexpr std::size_t kMostOpen = 200;

bool IsBlank(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }
bool IsDigit(char c) { return c >= '0' && c <= '9'; }

bool IsNumber(std::string_view text) {
  const auto takes = [&](auto... marks) {
    const bool found = (text.starts_with(marks) || ...);
    if (found) text.remove_prefix(1);
    return found;
  };
  const auto takes_digits = [&] {
    const std::size_t before = text.size();
    while (!text.empty() && IsDigit(text.front())) text.remove_prefix(1);
    return text.size() < before;
  };
  takes('-');
  if (!takes_digits() || (takes('.') && !takes_digits())) return false;
  return text.empty() || (takes('e', 'E') && (takes('+', '-'), takes_digits()) && text.empty());
}

// `inside` stands between quotes. libjq keeps the rules about \u.
jv Unescape(std::string_view inside) {
  std::string text;
  text.reserve(inside.size());
  for (std::string_view rest = inside;;) {
    const std::size_t at = rest.find('\\');
    text += rest.substr(0, at);
    if (at == std::string_view::npos) return MakeString(text);
    const std::size_t known = std::string_view("n\"t\\/rbf").find(rest[at + 1]);
    if (known == std::string_view::npos)
      return jv_parse_sized(inside.data() - 1, static_cast<int>(inside.size() + 2));
    text += "\n\"\t\\/\r\b\f"[known];
    rest.remove_prefix(at + 2);
  }
}

}  // namespace

QuickParser::QuickParser(jv_parser* real) : real_(real) {
  stand_in = this;
  replaced = real;
}

QuickParser::~QuickParser() {
  replaced = nullptr;
  DropOpen();
}

void QuickParser::DropOpen() {
  for (const Container& container : std::exchange(open_, {})) {
    jv_free(container.value);
    if (container.key) jv_free(*container.key);
  }
}

void QuickParser::SetBuffer(std::string_view bytes, bool is_partial) {
  if (open_.empty()) ForgetUpTo(at_);
  text_.erase(0, start_).append(bytes);
  at_ -= std::exchange(start_, 0);
  is_partial_ = is_partial;
  is_drained_ = false;
}

int QuickParser::Remaining() const {
  return is_drained_ ? 0 : static_cast<int>(text_.size() - at_);
}

jv QuickParser::Next() {
  Step step = Step::kGoOn;
  while (step == Step::kGoOn && !finished_) step = TakeToken();
  if (finished_) {
    ForgetUpTo(at_);
    const jv value = *finished_;
    finished_.reset();
    return value;
  }
  if (step == Step::kGivesUp || (!is_partial_ && !open_.empty())) return HandOver();
  is_drained_ = true;
  return jv_invalid();
}

QuickParser::Step QuickParser::TakeToken() {
  using enum Expects;
  while (at_ < text_.size() && IsBlank(text_[at_])) ++at_;
  if (at_ == text_.size()) return Step::kNeedsMore;
  const char first = text_[at_];
  if (first == '}' && (expects_ == kKeyOrEnd || expects_ == kCommaOrEnd))
    return Close(/*is_object=*/true);
  if (first == ']' && (expects_ == kValueOrEnd || expects_ == kCommaOrEnd))
    return Close(/*is_object=*/false);
  if (expects_ == kColon || expects_ == kCommaOrEnd) {
    if (first != (expects_ == kColon ? ':' : ',')) return Step::kGivesUp;
    ++at_;
    expects_ = first == ',' && open_.back().is_object ? kKey : kValue;
    return Step::kGoOn;
  }
  if (expects_ == kKey || expects_ == kKeyOrEnd)
    return first == '"' ? TakeString(/*is_key=*/true) : Step::kGivesUp;
  if (first == '{') return Open(jv_object(), kKeyOrEnd);
  if (first == '[') return Open(jv_array(), kValueOrEnd);
  if (open_.empty()) return Step::kGivesUp;
  return first == '"' ? TakeString(/*is_key=*/false) : TakeLiteral();
}

QuickParser::Step QuickParser::TakeString(bool is_key) {
  std::size_t end = at_ + 1 + string_size_;
  for (; end < text_.size() && text_[end] != '"'; ++end) {
    if (static_cast<unsigned char>(text_[end]) < ' ') return Step::kGivesUp;
    if (text_[end] != '\\') continue;
    has_escapes_ = true;
    ++end;
  }
  string_size_ = end - at_ - 1;
  if (end >= text_.size()) return Step::kNeedsMore;
  const std::string_view inside(&text_[at_ + 1], std::exchange(string_size_, 0));
  const bool has_escapes = std::exchange(has_escapes_, false);
  const jv string = has_escapes ? Unescape(inside) : is_key ? KeyOf(inside) : MakeString(inside);
  if (has_escapes && jv_is_valid(string) == 0) {
    jv_free(string);
    return Step::kGivesUp;
  }
  at_ = end + 1;
  if (!is_key) return Add(string);
  open_.back().key = string;
  expects_ = Expects::kColon;
  return Step::kGoOn;
}

QuickParser::Step QuickParser::TakeLiteral() {
  constexpr std::size_t kLongest = 400;
  const auto ends = [](char c) { return c == ',' || c == '}' || c == ']' || IsBlank(c); };
  const std::string_view rest = std::string_view(text_).substr(at_, kLongest);
  const std::string_view word(rest.begin(), std::ranges::find_if(rest, ends));
  if (word.size() == rest.size()) return rest.size() < kLongest ? Step::kNeedsMore : Step::kGivesUp;
  at_ += word.size();
  if (word == "null") return Add(jv_null());
  if (word == "true" || word == "false") return Add(jv_bool(word == "true" ? 1 : 0));
  if (!IsNumber(word)) return Step::kGivesUp;
  const char next = std::exchange(text_[at_], '\0');
  const jv number = jv_number_with_literal(word.data());
  text_[at_] = next;
  return jv_is_valid(number) != 0 ? Add(number) : Step::kGivesUp;
}

QuickParser::Step QuickParser::Open(jv container, Expects next) {
  ++at_;
  open_.push_back({container, next == Expects::kKeyOrEnd});
  expects_ = next;
  return open_.size() > kMostOpen ? Step::kGivesUp : Step::kGoOn;
}

QuickParser::Step QuickParser::Close(bool is_object) {
  if (open_.back().is_object != is_object) return Step::kGivesUp;
  ++at_;
  const jv container = open_.back().value;
  open_.pop_back();
  if (!open_.empty()) return Add(container);
  finished_ = container;
  expects_ = Expects::kValue;
  return Step::kGoOn;
}

QuickParser::Step QuickParser::Add(jv value) {
  expects_ = Expects::kCommaOrEnd;
  Container& last = open_.back();
  last.value =
      last.key ? jv_object_set(last.value, *last.key, value) : jv_array_append(last.value, value);
  last.key.reset();
  return jv_is_valid(last.value) != 0 ? Step::kGoOn : Step::kGivesUp;
}

jv QuickParser::KeyOf(std::string_view name) {
  std::size_t hash = 0;
  for (const char c : name) hash = hash * 31 + static_cast<unsigned char>(c);
  std::optional<Key>& known = keys_[hash % keys_.size()];
  if (!known || known->name != name) known.emplace(std::string(name), Value(MakeString(name)));
  return known->value.Copy();
}

void QuickParser::ForgetUpTo(std::size_t end) {
  std::string_view done = std::string_view(text_).substr(start_, end - start_);
  for (std::size_t at = 0; (at = done.find('\n')) != std::string_view::npos; ++lines_) {
    done.remove_prefix(at + 1);
    columns_ = 0;
  }
  columns_ += done.size();
  start_ = end;
}

jv QuickParser::HandOver() {
  replaced = nullptr;
  DropOpen();
  constexpr std::size_t kPiece = 4096;
  for (auto [blank, count] : {std::pair('\n', lines_), std::pair(' ', columns_)}) {
    for (const std::string blanks(kPiece, blank); count > 0; count -= std::min(count, kPiece)) {
      RealSetBuffer(real_, blanks.data(), static_cast<int>(std::min(count, kPiece)), 1);
      jv_free(RealNext(real_));
    }
  }
  RealSetBuffer(real_, &text_[start_], static_cast<int>(text_.size() - start_),
                is_partial_ ? 1 : 0);
  return RealNext(real_);
}

void SetBufferForLibjq(jv_parser*, const char*, int, int) __asm__("__wrap_jv_parser_set_buf");
int RemainingForLibjq(jv_parser*) __asm__("__wrap_jv_parser_remaining");
jv NextForLibjq(jv_parser*) __asm__("__wrap_jv_parser_next");
int IsValidUtf8ForLibjq(const char*, const char*) __asm__("__wrap_jvp_utf8_is_valid");

void SetBufferForLibjq(jv_parser* parser, const char* bytes, int size, int is_partial) {
  if (parser != replaced) return RealSetBuffer(parser, bytes, size, is_partial);
  stand_in->SetBuffer({bytes, static_cast<std::size_t>(size)}, is_partial != 0);
}

int RemainingForLibjq(jv_parser* parser) {
  return parser == replaced ? stand_in->Remaining() : RealRemaining(parser);
}

jv NextForLibjq(jv_parser* parser) {
  return parser == replaced ? stand_in->Next() : RealNext(parser);
}

// libjq decodes each character of every string that it makes.
int IsValidUtf8ForLibjq(const char* start, const char* end) {
  for (std::uint64_t word = 0; end - start >= 8; start += 8) {
    std::memcpy(&word, start, sizeof word);
    if ((word & 0x8080808080808080) != 0) break;
  }
  while (start != end && (*start & 0x80) == 0) ++start;
  return start == end ? 1 : RealIsValidUtf8(start, end);
}

}  // namespace shunt::commands::jq
