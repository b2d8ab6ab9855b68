#include "commands/files/name_list.h"

#include "toolkit/quote.h"

namespace shunt::commands {

NameList::NameList(Context& ctx, std::string_view path, char delimiter) {
  const Expected<StreamPtr> stream = ctx.OpenInput(path);
  if (!stream) Die("cannot open {} for reading: {}", QuoteName(path), stream.error().Message());
  Reader in(*stream);
  while (std::optional<std::string_view> name = in.NextLine(delimiter)) {
    if (delimiter == '\n' && name->ends_with('\r')) name->remove_suffix(1);
    charge.Add(sizeof(std::string) + name->size());
    names.emplace_back(*name);
  }
}

}  // namespace shunt::commands
