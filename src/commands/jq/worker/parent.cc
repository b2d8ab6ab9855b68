#include "commands/jq/worker/parent.h"

#include <stdio_ext.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <optional>
#include <utility>

#include "base/formats/fields.h"
#include "base/processes/worker/channel.h"
#include "commands/jq/worker/value.h"

namespace shunt::commands::jq {
namespace {

// libc's functions have no argument that could carry this.
struct Link {
  worker::Channel channel;
  FileUse use;
  std::string whole_inputs;
  FieldReader next_inputs{""};  // What is left of those.
  std::array<char, 64 << 10> output_buffer{};
};

Link& TheLink() {
  static Link link;
  return link;
}

void Queue(Message message, std::string_view body) {
  TheLink().channel.Queue(static_cast<char>(message) + std::string(body));
}

// Sets errno and returns false if the request fails. `bytes` is valid until the next request.
bool Ask(Message message, std::string_view body, std::string_view* bytes = nullptr) {
  std::fflush(stdout);
  Queue(message, body);
  Link& link = TheLink();
  const int error = std::stoi(std::string(link.channel.Receive()));
  const std::string_view answer = link.channel.Receive();
  if (bytes != nullptr) *bytes = answer;
  errno = error;
  return error == 0;
}

FILE* MakeStream(void* state, const char* mode, cookie_io_functions_t functions) {
  FILE* const stream = fopencookie(state, mode, functions);
  if (stream == nullptr) throw std::bad_alloc();
  __fsetlocking(stream, FSETLOCKING_BYCALLER);  // There is one thread.
  return stream;
}

struct Input {
  // Without a `request`, `piece` is all there is.
  static FILE* Open(std::optional<Message> request, std::string_view piece = {}) {
    const auto read = [](void* self, char* to, std::size_t most) {
      return static_cast<Input*>(self)->Read(to, most);
    };
    const auto close = [](void* self) {
      delete static_cast<Input*>(self);
      return 0;
    };
    return MakeStream(new Input{request, std::string(piece)}, "r", {.read = read, .close = close});
  }

  ssize_t Read(char* to, std::size_t most) {
    if (taken == piece.size() && request) {
      std::string_view bytes;
      if (!Ask(*request, "", &bytes)) return -1;
      piece = bytes;
      taken = 0;
    }
    const std::size_t count = piece.copy(to, most, taken);
    taken += count;
    return static_cast<ssize_t>(count);
  }

  std::optional<Message> request;
  std::string piece;
  std::size_t taken = 0;
};

template <Message kStream>
FILE* OpenOutput() {
  const auto write = [](void* /*state*/, const char* bytes, std::size_t size) {
    constexpr std::size_t kLargestPiece = 256 << 10;
    if (kStream == Message::kStderr) std::fflush(stdout);
    for (std::size_t done = 0; done < size; done += kLargestPiece) {
      Queue(kStream, std::string_view(bytes, size).substr(done, kLargestPiece));
      TheLink().channel.Flush();
    }
    return static_cast<ssize_t>(size);
  };
  return MakeStream(nullptr, "w", {.write = write});
}

jv ParseAll(std::string_view text) {
  Value values(jv_array());
  jv_parser* const parser = jv_parser_new(0);
  jv_parser_set_buf(parser, text.data(), static_cast<int>(text.size()), 0);
  Value next(jv_parser_next(parser));
  for (; next.valid(); next = Value(jv_parser_next(parser))) {
    values = Value(jv_array_append(values.Take(), next.Take()));
  }
  jv_parser_free(parser);
  return next.is_error() ? next.Take() : values.Take();
}

}  // namespace

Job BeginJob() {
  Link& link = TheLink();
  Job job = Job::Unpack(link.channel.Receive());
  link.next_inputs = FieldReader("");
  stdin = Input::Open(Message::kReadStdin);
  stdout = OpenOutput<Message::kStdout>();
  stderr = OpenOutput<Message::kStderr>();
  std::setvbuf(stdout, link.output_buffer.data(), _IOFBF, link.output_buffer.size());
  std::setvbuf(stderr, nullptr, _IOLBF, 0);
  return job;
}

void EndJob(int status) {
  for (FILE* const stream : {stdin, stderr, stdout}) std::fclose(stream);
  Queue(Message::kExit, std::to_string(status));
  TheLink().channel.Flush();
}

FileUse TakeFileUse() { return std::exchange(TheLink().use, {}); }

bool Exists(const std::string& path) { return Ask(Message::kExists, path); }

// The labels give these the names that libjq links to.
#pragma GCC visibility push(default)
FILE* OpenForLibjq(const char* path, const char* mode) __asm__("fopen");
int StatForLibjq(const char* path, void* info) __asm__("stat");
int OldStatForLibjq(int version, const char* path, void* info) __asm__("__xstat");
jv LoadForLibjq(const char* path, int raw) __asm__("jv_load_file");
std::size_t WriteForLibjq(const char* bytes, std::size_t size, std::size_t count,
                          FILE* stream) __asm__("fwrite");
#pragma GCC visibility pop

// libjq prints most characters one by one, which takes libc's fwrite() several times as long.
std::size_t WriteForLibjq(const char* bytes, std::size_t size, std::size_t count, FILE* stream) {
  if (size != 1 || count != 1) return fwrite_unlocked(bytes, size, count, stream);
  return putc_unlocked(static_cast<unsigned char>(*bytes), stream) != EOF ? 1 : 0;
}

FILE* OpenForLibjq(const char* path, const char* /*mode*/) {
  Link& link = TheLink();
  if (link.next_inputs.done()) {
    std::string_view inputs;
    if (!Ask(Message::kOpen, path, &inputs)) return nullptr;
    if (inputs.empty()) return Input::Open(Message::kReadFile);
    link.next_inputs = FieldReader(link.whole_inputs = inputs);
  }
  return Input::Open(std::nullopt, link.next_inputs.Next());
}

// libjq only wants to know whether a module exists.
int StatForLibjq(const char* path, void* /*info*/) {
  FileUse& use = TheLink().use;
  if (!Exists(path)) {
    use.is_lasting &= errno == ENOENT;
    if (use.is_lasting) use.missing.emplace_back(path);
    return -1;
  }
  use.is_lasting = false;
  return 0;
}

int OldStatForLibjq(int /*version*/, const char* path, void* info) {
  return StatForLibjq(path, info);
}

jv LoadForLibjq(const char* path, int raw) {
  std::string_view text;
  TheLink().use.is_lasting = false;
  if (Ask(Message::kLoad, path, &text)) return raw != 0 ? MakeString(text) : ParseAll(text);
  const char* const cause = errno == EISDIR ? "It's a directory" : std::strerror(errno);
  return jv_invalid_with_msg(jv_string_fmt("Could not open %s: %s", path, cause));
}

}  // namespace shunt::commands::jq
