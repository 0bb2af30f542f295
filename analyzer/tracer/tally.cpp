#include "analyzer/tracer/tally.hpp"

#include <bit>

namespace toofast {
namespace {

/// A guard such as `if (i < n)` keeps some work-items out; a table that two halves of the launch
/// share between them is not uniform.
constexpr double kShareOfItemsThatIsAll = 2.0 / 3;

/// What some accesses did to one buffer in one direction, in one launch.
struct Part {
  uint64_t moved = 0;
  Footprint touched;

  void add(const Part& other) {
    moved += other.moved;
    touched.add(other.touched);
  }
};

void add_part(Amount& amount, size_t buffer, const Part& part) {
  amount.moved += part.moved;
  amount.distinct += part.touched.bytes();
  amount.lines[buffer].add(part.touched.widened(kLargestGranuleShift));
}

std::vector<SiteKey> keys_of(const BoundLaunch& launch, const Access& access, uint32_t region) {
  std::vector<SiteKey> keys;
  if (const auto buffer = launch.regions[region].counted) {
    if (access.loads) keys.push_back({access.where, *buffer, Direction::Load});
    if (access.stores) keys.push_back({access.where, *buffer, Direction::Store});
  }
  return keys;
}

void gather_routes(const BoundLaunch& launch, const LaunchRun& run, std::map<SiteKey, Part>& parts,
                   Tally& tally) {
  const KernelMap& map = launch.kernel.map;
  for (size_t route = 0; route < map.routes.size(); ++route) {
    const Access& access = map.accesses[map.routes[route].access];
    uint64_t accesses = 0;
    AddressLog log;
    for (const Executor& executor : run.executors) {
      accesses += executor.ports()[route].accesses;
      log.insert(executor.logs()[route].begin(), executor.logs()[route].end());
    }
    if (accesses == 0) continue;
    for (const SiteKey& key : keys_of(launch, access, map.routes[route].region)) {
      parts[key].moved += accesses * access.bytes;
      SiteTally& site = tally.sites[key];
      site.width = std::max(site.width, access.bytes);
      site.atomic |= access.atomic;
      site.shape.add(log, access.bytes, launch.range);
    }
  }
}

void gather_footprints(const BoundLaunch& launch, const LaunchRun& run,
                       std::map<SiteKey, Part>& parts) {
  const KernelMap& map = launch.kernel.map;
  for (size_t number = 0; number < launch.sites.size(); ++number) {
    const BoundSite& site = launch.sites[number];
    const uint32_t shift = map.regions[site.region].granule_shift;
    for (const Executor& executor : run.executors) {
      const Touched& touched = executor.touched()[number];
      if (!touched.bits) continue;
      for (const SiteKey& key : keys_of(launch, map.accesses[site.access], site.region)) {
        parts[key].touched.add({touched.bits.data<uint64_t>(), (touched.bytes >> shift) / 64 + 1},
                               shift);
      }
    }
  }
}

void gather_operations(const BoundLaunch& launch, const LaunchRun& run, size_t step, Tally& tally) {
  for (const Arithmetic& arithmetic : launch.kernel.map.arithmetic) {
    uint64_t runs = 0;
    for (const Executor& executor : run.executors) runs += executor.runs_of(arithmetic.block);
    tally.debatable_operations += runs * arithmetic.debatable;
    if (runs * arithmetic.operations == 0) continue;
    tally.operations[{arithmetic.line, arithmetic.precision}] += runs * arithmetic.operations;
    tally.steps[step].operations += runs * arithmetic.operations;
  }
}

void predict_transfers(const Footprint& loaded, const Footprint& stored, Transfers& transfers) {
  constexpr uint32_t kSectorShift = std::countr_zero(kSectorBytes);
  Footprint read = loaded.widened(kLargestGranuleShift);
  read.add(stored.partly_covered(kSectorShift));
  transfers.read += read.bytes();
  transfers.written += stored.widened(kSectorShift).bytes();
}

}  // namespace

uint64_t Amount::working_set() const {
  uint64_t bytes = 0;
  for (const auto& [_, footprint] : lines) bytes += footprint.bytes();
  return bytes;
}

void Tally::add(const BoundLaunch& launch, const LaunchRun& run, size_t number, size_t step) {
  std::map<SiteKey, Part> site_parts;
  gather_routes(launch, run, site_parts, *this);
  gather_footprints(launch, run, site_parts);

  const auto items = static_cast<double>(launch.sample.size() * launch.range.group_size());
  std::map<SiteKey, Part> line_parts;
  std::map<std::pair<size_t, Direction>, Part> buffer_parts;
  while (!site_parts.empty()) {
    const auto node = site_parts.extract(site_parts.begin());
    const SiteKey& key = node.key();
    const Part& part = node.mapped();
    SiteTally& site = sites[key];
    add_part(site.amount, key.buffer, part);
    site.shared_by_all &=
        static_cast<double>(part.moved) >=
        kShareOfItemsThatIsAll * items * static_cast<double>(part.touched.bytes());
    buffer_parts[{key.buffer, key.direction}].add(part);
    line_parts[{{key.where.file, key.where.line}, key.buffer, key.direction}].add(part);
  }
  for (const auto& [key, part] : line_parts) add_part(lines[key.where], key.buffer, part);
  for (const auto& [key, part] : buffer_parts) {
    BufferTally& buffer = buffers[key.first];
    const bool loads = key.second == Direction::Load;
    add_part(loads ? buffer.loads : buffer.stores, key.first, part);
    (loads ? buffer.loaded : buffer.stored).add(part.touched);
    add_part(steps[step].amount, key.first, part);
  }

  if (launch.copy == Copy::Optimized) {
    for (auto& [index, buffer] : buffers) {
      predict_transfers(buffer_parts[{index, Direction::Load}].touched,
                        buffer_parts[{index, Direction::Store}].touched, buffer.predicted);
    }
  }
  gather_operations(launch, run, step, *this);
  if (!run.inspector) return;
  for (const Fault& fault : run.inspector->faults()) faults.emplace_back(fault).launch = number;
}

}  // namespace toofast
