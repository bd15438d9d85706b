#include "plain_files.hpp"

#include <fmt/ranges.h>

#include <bit>
#include <cstdint>
#include <random>

namespace tessera::test {
namespace {

using Matrix = PlainField::Matrix;

Matrix random_matrix(std::mt19937_64& random) {
  std::normal_distribution<double> normal;
  Matrix u{};
  for (int row = 0; row < 2; ++row) {
    for (auto& entry : u[row]) entry = {normal(random), normal(random)};
    std::complex<double> overlap = 0;
    for (int k = 0; k < 3 && row == 1; ++k) overlap += std::conj(u[0][k]) * u[1][k];
    double length2 = 0;
    for (int k = 0; k < 3; ++k) length2 += std::norm(u[row][k] -= overlap * u[0][k]);
    for (auto& entry : u[row]) entry /= std::sqrt(length2);
  }
  for (int k = 0; k < 3; ++k)
    u[2][k] = std::conj(u[0][(k + 1) % 3] * u[1][(k + 2) % 3] - u[0][(k + 2) % 3] * u[1][(k + 1) % 3]);
  return u;
}

std::complex<double> product_entry(const Matrix& a, const Matrix& b, int i, int j) {
  return a[i][0] * b[0][j] + a[i][1] * b[1][j] + a[i][2] * b[2][j];
}

std::string integer(std::uint64_t value, int bytes, bool big_endian) {
  std::string text;
  for (int i = 0; i < bytes; ++i) text += static_cast<char>(value >> 8 * (big_endian ? bytes - 1 - i : i));
  return text;
}

std::string real(double value, const Storage& storage) {
  if (storage.bits == 32)
    return integer(std::bit_cast<std::uint32_t>(static_cast<float>(value)), 4, storage.big_endian);
  return integer(std::bit_cast<std::uint64_t>(value), 8, storage.big_endian);
}

std::string matrix(const Matrix& u, const Storage& storage) {
  std::string text;
  for (int row = 0; row < storage.rows; ++row)
    for (const auto& entry : u[row]) text += real(entry.real(), storage) + real(entry.imag(), storage);
  return text;
}

std::vector<std::uint32_t> words(const std::string& data, bool big_endian) {
  std::vector<std::uint32_t> result(data.size() / 4);
  for (std::size_t i = 0; i < data.size(); ++i)
    result[i / 4] |= std::uint32_t{static_cast<unsigned char>(data[i])} << 8 * (big_endian ? 3 - i % 4 : i % 4);
  return result;
}

std::uint32_t rotated_sum(const std::vector<std::uint32_t>& values, int period) {
  std::uint32_t sum = 0;
  for (int i = 0; const std::uint32_t value : values) sum ^= std::rotl(value, i++ % period);
  return sum;
}

std::string checksum_record(const PlainField& field, const std::string& data) {
  const std::size_t site_bytes = data.size() / field.sites.size();
  std::vector<std::uint32_t> crcs(field.sites.size(), ~0U);
  for (std::size_t i = 0; i < data.size(); ++i) {
    std::uint32_t& crc = crcs[i / site_bytes];
    crc ^= static_cast<unsigned char>(data[i]);
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0xedb88320;
  }
  for (std::uint32_t& crc : crcs) crc = ~crc;
  return lime_record("scidac-checksum",
                     fmt::format("<scidacChecksum><suma>{:x}</suma><sumb>{:x}</sumb></scidacChecksum>",
                                 rotated_sum(crcs, 29), rotated_sum(crcs, 31)));
}

}  // namespace

PlainField::PlainField(const std::vector<int>& lattice)
    : extents(lattice), sites(lattice[0] * lattice[1] * lattice[2] * lattice[3]) {
  std::mt19937_64 random(5);
  for (auto& links : sites)
    for (Matrix& link : links) link = random_matrix(random);
}

int PlainField::neighbour(int site, int mu, int distance) const {
  int stride = 1;
  for (int nu = 0; nu < mu; ++nu) stride *= extents[nu];
  const int x = site / stride % extents[mu];
  return site + ((x + distance + extents[mu]) % extents[mu] - x) * stride;
}

double PlainField::plaquette() const {
  double sum = 0;
  for (int x = 0; x < std::ssize(sites); ++x)
    for (int mu = 0; mu < 4; ++mu)
      for (int nu = 0; nu < mu; ++nu)
        for (int k = 0; k < 9; ++k)
          sum += std::real(product_entry(sites[x][mu], sites[neighbour(x, mu, 1)][nu], k / 3, k % 3) *
                           std::conj(product_entry(sites[x][nu], sites[neighbour(x, nu, 1)][mu], k / 3, k % 3)));
  return sum / 18 / static_cast<double>(sites.size());
}

double PlainField::link_trace() const {
  double sum = 0;
  for (const auto& links : sites)
    for (const Matrix& u : links) sum += std::real(u[0][0] + u[1][1] + u[2][2]);
  return sum / 12 / static_cast<double>(sites.size());
}

std::string bare_links(const PlainField& field, const Storage& storage) {
  std::string data;
  for (const auto& links : field.sites)
    for (const Matrix& link : links) data += matrix(link, storage);
  return data;
}

std::string milc_file(const PlainField& field, bool big_endian) {
  const std::string data = bare_links(field, {32, big_endian});
  std::string header = integer(20103, 4, big_endian);
  for (const int extent : field.extents) header += integer(extent, 4, big_endian);
  header.resize(88);
  for (const int period : {29, 31}) header += integer(rotated_sum(words(data, big_endian), period), 4, big_endian);
  return header + data;
}

std::string nersc_file(const PlainField& field, const Storage& storage) {
  const std::string data = bare_links(field, storage);
  std::uint32_t sum = 0;
  for (const std::uint32_t word : words(data, storage.big_endian)) sum += word;
  std::string header = "BEGIN_HEADER\n";
  for (int mu = 0; mu < 4; ++mu) header += fmt::format("DIMENSION_{} = {}\n", mu + 1, field.extents[mu]);
  header += fmt::format("DATATYPE = 4D_SU3_GAUGE{}\nCHECKSUM = {:x}\nPLAQUETTE = {:.10f}\nLINK_TRACE = {:.10f}\n",
                        storage.rows == 3 ? "_3x3" : "", sum, field.plaquette(), field.link_trace());
  header += fmt::format("FLOATING_POINT = IEEE{}{}\nEND_HEADER\n", storage.bits, storage.big_endian ? "BIG" : "LITTLE");
  return header + data;
}

std::string lime_record(const std::string& type, const std::string& payload) {
  std::string record = integer(0x456789ab0001c000, 8, true) + integer(payload.size(), 8, true) + type;
  record.resize(144);
  return record + payload + std::string(-payload.size() % 8, '\0');
}

std::string ildg_file(const PlainField& field, const Storage& storage) {
  const std::string data = bare_links(field, storage);
  const std::string format = fmt::format(
      "\n<?xml version=\"1.0\"?>\n<ildgFormat>\n <field> su3gauge </field>{}<precision>{}</precision>\r\n"
      "<lx>{}</lx><ly>{}</ly><lz>{}</lz><lt>{}</lt></ildgFormat>\n",
      storage.rows == 2 ? "<rows>2</rows>" : "", storage.bits, field.extents[0], field.extents[1], field.extents[2],
      field.extents[3]);
  return lime_record("ildg-format", format + '\0') + lime_record("ildg-binary-data", data) +
         checksum_record(field, data);
}

std::string scidac_file(const PlainField& field, int bits) {
  const std::string data = bare_links(field, {bits});
  return lime_record("scidac-private-file-xml",
                     fmt::format("<scidacFile><dims>{} </dims><volfmt>0</volfmt></scidacFile>",
                                 fmt::join(field.extents, " "))) +
         lime_record("scidac-private-record-xml",
                     fmt::format("<scidacRecord><precision>{}</precision><colors>3</colors><typesize>{}</typesize>"
                                 "<datacount>4</datacount></scidacRecord>",
                                 bits == 32 ? 'F' : 'D', 18 * bits / 8)) +
         lime_record("scidac-record-xml", "free text, not <XML") + lime_record("scidac-binary-data", data) +
         checksum_record(field, data);
}

std::string openqcd_file(const PlainField& field) {
  const Storage storage{64, false};
  const std::vector<int>& n = field.extents;
  std::string file;
  for (const int mu : {3, 0, 1, 2}) file += integer(n[mu], 4, false);
  file += real(3 * field.plaquette(), storage);
  for (int t = 0; t < n[3]; ++t)
    for (int x = 0; x < n[0]; ++x)
      for (int y = 0; y < n[1]; ++y)
        for (int z = (t + x + y + 1) % 2; z < n[2]; z += 2) {
          const int site = x + n[0] * (y + n[1] * (z + n[2] * t));
          for (const int mu : {3, 0, 1, 2})
            file += matrix(field.sites[site][mu], storage) +
                    matrix(field.sites[field.neighbour(site, mu, -1)][mu], storage);
        }
  return file;
}

}  // namespace tessera::test
