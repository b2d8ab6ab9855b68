#pragma once

#include <string>
#include <string_view>

#include "shunt/error.h"

// The program's own streams and files.

namespace shunt::cli {

// Makes a closed standard stream, or a pipe without a reader, fail with an error when it is used.
void PrepareStandardStreams();

// Returns 0 or an errno value.
int WriteAll(int fd, std::string_view bytes);

// The exit status after a write to stdout gave `error`. It is reported, unless the reader left.
int StatusAfterWrite(int error);

// Writes to stdout, and returns the exit status that follows from that.
int Print(std::string_view text);

// Writes "shunt: MESSAGE" to stderr.
void Complain(std::string_view message);

// Appends the next bytes of `fd` to `text`. False at its end.
Expected<bool> ReadMore(int fd, std::string& text);

Expected<std::string> ReadScript(const std::string& path);

}  // namespace shunt::cli
