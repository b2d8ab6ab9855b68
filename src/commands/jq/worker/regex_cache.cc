// libjq compiles a regular expression anew for each string. The linker sends those calls here.

#include <oniguruma.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace shunt::commands::jq {

int RealCompile(OnigRegex*, const OnigUChar*, const OnigUChar*, OnigOptionType, OnigEncoding,
                OnigSyntaxType*, OnigErrorInfo*) __asm__("__real_onig_new");
void RealFree(OnigRegex) __asm__("__real_onig_free");
int CompileForLibjq(OnigRegex*, const OnigUChar*, const OnigUChar*, OnigOptionType, OnigEncoding,
                    OnigSyntaxType*, OnigErrorInfo*) __asm__("__wrap_onig_new");
void FreeForLibjq(OnigRegex) __asm__("__wrap_onig_free");

namespace {

// The encoding and the syntax are always the same, and only one is in use at a time.
struct Compiled {
  std::string pattern;
  OnigOptionType options = 0;
  OnigRegex regex = nullptr;
};

// The latest comes first.
std::array<Compiled, 8> kept;

}  // namespace

int CompileForLibjq(OnigRegex* regex, const OnigUChar* start, const OnigUChar* end,
                    OnigOptionType options, OnigEncoding encoding, OnigSyntaxType* syntax,
                    OnigErrorInfo* error) {
  const std::string_view pattern(reinterpret_cast<const char*>(start), end - start);
  auto* known = std::ranges::find_if(kept, [&](const Compiled& one) {
    return one.regex != nullptr && one.options == options && one.pattern == pattern;
  });
  if (known == kept.end()) {
    const int status = RealCompile(regex, start, end, options, encoding, syntax, error);
    if (status != ONIG_NORMAL) return status;
    known = &kept.back();
    RealFree(known->regex);
    *known = {std::string(pattern), options, *regex};
  }
  *regex = known->regex;
  std::rotate(kept.begin(), known, known + 1);
  return ONIG_NORMAL;
}

void FreeForLibjq(OnigRegex /*regex*/) {}

}  // namespace shunt::commands::jq
