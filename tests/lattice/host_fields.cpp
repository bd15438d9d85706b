#include "lattice/host_fields.hpp"

#include <random>

namespace tessera::test {

using namespace lattice;

Matrix identity(int size) {
  Matrix one{size, size};
  for (int i = 0; i < size; ++i) one(i, i) = 1;
  return one;
}

Matrix operator+(Matrix a, const Matrix& b) {
  for (std::size_t i = 0; i < a.entries.size(); ++i) a.entries[i] += b.entries[i];
  return a;
}

Matrix operator*(Number factor, Matrix a) {
  for (Number& entry : a.entries) entry *= factor;
  return a;
}

Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix product{a.rows, b.columns};
  for (int i = 0; i < a.rows; ++i)
    for (int j = 0; j < b.columns; ++j)
      for (int k = 0; k < a.columns; ++k) product(i, j) += a(i, k) * b(k, j);
  return product;
}

Matrix dagger(const Matrix& a) {
  Matrix result{a.columns, a.rows};
  for (int i = 0; i < a.rows; ++i)
    for (int j = 0; j < a.columns; ++j) result(j, i) = std::conj(a(i, j));
  return result;
}

Number trace(const Matrix& a) {
  Number sum = 0;
  for (int i = 0; i < a.rows; ++i) sum += a(i, i);
  return sum;
}

double norm2(const Matrix& a) { return trace(dagger(a) * a).real(); }

int Sites::parity(int site) const {
  int sum = 0;
  for (int mu = 0; mu < dimensions(); ++mu) sum += coordinate(site, mu);
  return sum % 2;
}

int Sites::step(int site, int mu, int distance) const {
  const int from = coordinate(site, mu), to = (from + distance + extents[mu]) % extents[mu];
  return site + (to - from) * stride(mu);
}

namespace {

std::vector<int> own_sites(const Lattice& lattice, Parity parity) {
  const Sites sites{lattice.extents()};
  const Block& block = lattice.block();
  std::vector<int> own;
  for (int site = 0; site < sites.count(); ++site) {
    bool inside = parity == Parity::both || sites.parity(site) == static_cast<int>(parity);
    for (int mu = 0; mu < sites.dimensions(); ++mu) {
      const int x = sites.coordinate(site, mu) - block.origin[mu];
      inside &= x >= 0 && x < block.extents[mu];
    }
    if (inside) own.push_back(site);
  }
  return own;
}

/// Completes the stored rows of each matrix of a field.
std::vector<std::vector<Matrix>> matrices(const Field<double>& field, int colours) {
  const std::vector<double> reals = gather(field);
  std::vector<std::vector<Matrix>> result(field.lattice().volume());
  auto next = reals.begin();
  for (auto& at_site : result) {
    for (int component = 0; component < field.shape().components; ++component) {
      Matrix& m = at_site.emplace_back(Matrix{colours, colours});
      for (int k = 0; k < field.shape().reals / 2; ++k, next += 2) m.entries[k] = {next[0], next[1]};
      if (colours == 2) m = {2, 2, {m(0, 0), m(0, 1), -std::conj(m(0, 1)), std::conj(m(0, 0))}};
      for (int k = 0; k < 3 && colours == 3; ++k)
        m(2, k) = std::conj(m(0, (k + 1) % 3) * m(1, (k + 2) % 3) - m(0, (k + 2) % 3) * m(1, (k + 1) % 3));
    }
  }
  return result;
}

Number product(const Matrix& h, const Matrix& k) { return (dagger(h) * k)(0, 0); }

}  // namespace

template <class Real>
std::vector<double> gather(const Field<Real>& field, Parity parity) {
  const Lattice& lattice = field.lattice();
  const int width = field.shape().reals * field.shape().components * field.shape().batch;
  const std::vector<Real> part = field.download(parity);
  std::vector<double> whole(lattice.volume() * width);
  for (int i = 0; const int site : own_sites(lattice, parity))
    std::copy_n(part.begin() + width * i++, width, whole.begin() + width * site);
  lattice.communicator().all_reduce(std::span(whole), MPI_SUM);
  return whole;
}
template std::vector<double> gather(const Field<float>&, Parity);
template std::vector<double> gather(const Field<double>&, Parity);

std::vector<double> own_part(const Lattice& lattice, const std::vector<double>& whole, Parity parity) {
  const auto width = std::ssize(whole) / lattice.volume();
  std::vector<double> part;
  for (const int site : own_sites(lattice, parity))
    part.insert(part.end(), whole.begin() + width * site, whole.begin() + width * (site + 1));
  return part;
}

HostConfiguration::HostConfiguration(const Configuration& configuration)
    : sites{configuration.lattice().extents()},
      colours(lattice::colours(configuration.links.group())),
      u(matrices(configuration.links.field(), colours)),
      h(matrices(configuration.higgs.field(), 2)) {
  for (auto& at_site : h)
    for (Matrix& doublet : at_site) doublet = {2, 1, {doublet(0, 1), doublet(1, 1)}};
}

void HostConfiguration::copy_to(Configuration& configuration) const {
  std::vector<double> links, doublets;
  for (int site = 0; site < sites.count(); ++site) {
    for (const Matrix& link : u[site])
      for (int k = 0; k < configuration.links.field().shape().reals / 2; ++k)
        links.insert(links.end(), {link.entries[k].real(), link.entries[k].imag()});
    for (const Matrix& d : h[site])
      doublets.insert(doublets.end(), {d(1, 0).real(), -d(1, 0).imag(), d(0, 0).real(), d(0, 0).imag()});
  }
  configuration.links.field().upload(own_part(configuration.lattice(), links));
  configuration.higgs.field().upload(own_part(configuration.lattice(), doublets));
}

double HostConfiguration::plaquette() const {
  double sum = 0, count = 0;
  for (int x = 0; x < sites.count(); ++x)
    for (int mu = 0; mu < sites.dimensions(); ++mu)
      for (int nu = 0; nu < mu; ++nu, ++count)
        sum += trace(u[x][mu] * u[sites.step(x, mu)][nu] * dagger(u[sites.step(x, nu)][mu]) * dagger(u[x][nu])).real();
  return sum / count / colours;
}

double HostConfiguration::link_trace() const {
  double sum = 0;
  for (const auto& at_site : u)
    for (const Matrix& link : at_site) sum += trace(link).real();
  return sum / sites.count() / sites.dimensions() / colours;
}

Number HostConfiguration::polyakov_loop() const {
  const int time = sites.dimensions() - 1, lines = sites.stride(time);
  Number sum = 0;
  for (int line = 0; line < lines; ++line) {
    Matrix loop = identity(colours);
    for (int x = line; x < sites.count(); x += lines) loop = loop * u[x][time];
    sum += trace(loop);
  }
  return sum / (1.0 * lines * colours);
}

DoubletObservables HostConfiguration::doublet(int i) const {
  DoubletObservables mean{};
  const double links = sites.count() * sites.dimensions();
  for (int x = 0; x < sites.count(); ++x) {
    mean.rho2 += norm2(h[x][i]) / sites.count();
    for (int mu = 0; mu < sites.dimensions(); ++mu) {
      const Matrix& next = h[sites.step(x, mu)][i];
      const double l = product(h[x][i], u[x][mu] * next).real();
      mean.l_phi += l / links;
      mean.l_alpha += l / std::sqrt(norm2(h[x][i]) * norm2(next)) / links;
    }
  }
  return mean;
}

double HostConfiguration::s12() const {
  double sum = 0;
  for (const auto& at_site : h) sum += product(at_site[0], at_site[1]).real();
  return sum / sites.count();
}

double HostConfiguration::action(const Couplings& couplings) const {
  const int d = sites.dimensions();
  double sum = couplings.beta * sites.count() * d * (d - 1) / 2 * (1 - plaquette());
  for (int i = 0; const auto& [kappa, eta] : couplings.doublets) {
    for (const auto& at_site : h) sum += norm2(at_site[i]) + eta * std::pow(norm2(at_site[i]) - 1, 2);
    sum -= 2 * kappa * sites.count() * d * doublet(i++).l_phi;
  }
  if (!couplings.mixing) return sum;
  const auto& [mu, xi] = *couplings.mixing;
  for (const auto& at_site : h) {
    const double r1 = norm2(at_site[0]), r2 = norm2(at_site[1]);
    const double s = product(at_site[0], at_site[1]).real(), p = product(at_site[0], at_site[1]).imag();
    sum += 2 * mu * s + xi[0] * r1 * r2 + xi[1] * (s * s + p * p) + xi[2] * (s * s - p * p) +
           2 * s * (xi[3] * r1 + xi[4] * r2);
  }
  return sum;
}

double HostConfiguration::virial(const Couplings& couplings) const {
  // With all doublets scaled by sqrt(z), the action is a parabola in z.
  const auto action_at = [&](double z) {
    HostConfiguration scaled = *this;
    for (auto& at_site : scaled.h)
      for (Matrix& d : at_site) d = std::sqrt(z) * d;
    return scaled.action(couplings);
  };
  return 2 * (action_at(1.5) - action_at(0.5));
}

void HostConfiguration::gauge_transform(const std::vector<Matrix>& g) {
  for (int x = 0; x < sites.count(); ++x) {
    for (int mu = 0; mu < sites.dimensions(); ++mu) u[x][mu] = g[x] * u[x][mu] * dagger(g[sites.step(x, mu)]);
    for (Matrix& d : h[x]) d = g[x] * d;
  }
}

Configuration random_configuration(const Lattice& lattice, Group group, int doublets, std::uint64_t seed) {
  Configuration configuration(lattice, group, doublets);
  configuration.links.randomise({seed});
  std::mt19937_64 engine(seed);
  std::vector<double> reals(lattice.volume() * doublets * 4);
  for (double& real : reals) real = std::normal_distribution(0.0, 0.6)(engine);
  configuration.higgs.field().upload(own_part(lattice, reals));
  return configuration;
}

std::vector<Matrix> random_transformation(const Lattice& lattice, Group group) {
  std::vector<Matrix> g;
  for (const auto& at_site : HostConfiguration(random_configuration(lattice, group, 0, 99)).u) g.push_back(at_site[0]);
  return g;
}

}  // namespace tessera::test
