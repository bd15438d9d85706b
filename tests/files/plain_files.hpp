// Gauge files written the slow and obvious way, with no code of the library.
#pragma once

#include <array>
#include <complex>
#include <string>
#include <vector>

namespace tessera::test {

/// A random SU(3) field.
struct PlainField {
  using Matrix = std::array<std::array<std::complex<double>, 3>, 3>;

  explicit PlainField(const std::vector<int>& lattice);

  std::vector<int> extents;
  std::vector<std::array<Matrix, 4>> sites;  ///< With x fastest.

  int neighbour(int site, int mu, int distance) const;
  double plaquette() const;
  double link_trace() const;
};

struct Storage {
  int bits = 64;
  bool big_endian = true;
  int rows = 3;
};

std::string bare_links(const PlainField& field, const Storage& storage);
std::string milc_file(const PlainField& field, bool big_endian);
std::string nersc_file(const PlainField& field, const Storage& storage);
std::string lime_record(const std::string& type, const std::string& payload);
std::string ildg_file(const PlainField& field, const Storage& storage);
std::string scidac_file(const PlainField& field, int bits);
std::string openqcd_file(const PlainField& field);

}  // namespace tessera::test
