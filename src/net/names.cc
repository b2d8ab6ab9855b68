#include "net/names.h"

#include <arpa/nameser.h>

namespace shunt::net {
namespace {

constexpr std::uint32_t kFirstStandIn = 0xf0000001;  // 240.0.0.1
constexpr std::uint32_t kStandInCount = 1 << 24;
constexpr std::uint32_t kMostKept = 4096;

void AppendBigEndian(std::string& message, std::uint32_t number, int bytes) {
  while (bytes-- > 0) message += static_cast<char>(number >> (8 * bytes));
}

}  // namespace

IpAddress StandIns::AddressOf(const Host& host) {
  if (host.address) return *host.address;
  if (host.name == "localhost") return IpAddress::Loopback();
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = numbers_.emplace(host.name, given_);
  const std::uint32_t number = entry->second;
  if (is_new) {
    names_[number] = host.name;
    if (const auto oldest = names_.extract((given_ - kMostKept) % kStandInCount))
      numbers_.erase(oldest.mapped());
    given_ = (given_ + 1) % kStandInCount;
  }
  return IpAddress::OfV4(kFirstStandIn + number);
}

Host StandIns::HostAt(const IpAddress& address) {
  const std::lock_guard lock(mutex_);
  const auto found = address.is_v4() ? names_.find(address.v4() - kFirstStandIn) : names_.end();
  return found != names_.end() ? Host{found->second} : Host::Of(address);
}

std::string AnswerDnsQuery(std::string_view query,
                           const std::function<std::optional<IpAddress>(const Host&)>& find) {
  std::string name;
  std::size_t at = NS_HFIXEDSZ;
  while (at < query.size() && query[at] != 0) {
    const std::size_t size = static_cast<unsigned char>(query[at]);
    name.append(query.substr(at + 1, size)).push_back('.');
    at += 1 + size;
  }
  const std::size_t end = at + 1 + NS_QFIXEDSZ;
  if (end > query.size()) return {};
  const int type = query[at + 1] == 0 ? query[at + 2] : 0;
  const Expected<Host> host = Host::Parse(name);
  const std::optional<IpAddress> address =
      host && !host->address && (type == ns_t_a || type == ns_t_aaaa) ? find(*host) : std::nullopt;
  const bool has_record = address && type == ns_t_a;

  constexpr std::uint32_t kRecursiveAnswer = 0x8180;
  constexpr std::uint32_t kNameOfQuestion = 0xc000 | NS_HFIXEDSZ;
  constexpr std::uint32_t kSecondsToLive = 60;
  std::string answer(query.substr(0, 2));
  for (const std::uint32_t field : {kRecursiveAnswer | (address ? ns_r_noerror : ns_r_nxdomain), 1U,
                                    has_record ? 1U : 0U, 0U, 0U})
    AppendBigEndian(answer, field, 2);
  answer += query.substr(NS_HFIXEDSZ, end - NS_HFIXEDSZ);
  if (!has_record) return answer;
  for (const std::uint32_t field :
       {kNameOfQuestion, 0U + ns_t_a, 0U + ns_c_in, 0U, kSecondsToLive, 0U + NS_INADDRSZ})
    AppendBigEndian(answer, field, 2);
  AppendBigEndian(answer, address->v4(), NS_INADDRSZ);
  return answer;
}

}  // namespace shunt::net
