#include "collectors/sources/umad/performance.h"
#include "collectors/sources/umad/subnet.h"
#include "tests/fuzz/fuzz.h"

using namespace collectors::umad;

// Two replies: an agent's ClassPortInfo, and then any other.
void fuzz(std::string_view input) {
  std::array<Mad, 2> replies{};
  for (Mad& reply : replies)
    input.remove_prefix(input.copy(reinterpret_cast<char*>(reply.data()), reply.size()));
  const Payload payload = payload_of(replies[1]);

  for (const MadClass mad_class :
       {MadClass::kSubnetByLid, MadClass::kSubnetByRoute, MadClass::kPerformance}) {
    if (judge(replies[0], mad_class, {Attribute::kPortCounters, 1}) == Verdict::kRedirected)
      (void)redirection(replies[0]);
  }
  if (const auto node = decode_node_info(payload)) require(node->entry_port <= node->ports);
  (void)decode_port_info(payload, decode_speed_fields(payload_of(replies[0])));
  require(decode_node_description(payload).size() <= 64);

  const Layout layout{payload_of(replies[0]), true};
  Reading reading;
  for (const Attribute attribute : layout.attributes()) layout.decode(attribute, payload, reading);
  require((reading.full & ~reading.nearly_full).none() && (reading.nearly_full & ~reading.present).none());
}
