/* Solves the HISQ equation for a code that keeps its fields in an array of site structures, as MILC does. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <tessera.h>

typedef struct {
  double re, im;
} complex_number;

typedef struct {
  short x, y, z, t;
  complex_number link[4][3][3];
  complex_number source[3], solution[3];
} site;

static void check(tessera_status status) {
  if (status == TESSERA_SUCCESS) return;
  fprintf(stderr, "%s\n", tessera_message());
  exit(status);
}

int main(void) {
  /* An MPI program would describe its ranks in the last argument, and ask tessera_lattice_block for its sites. */
  const int extents[4] = {4, 4, 4, 8}, volume = 4 * 4 * 4 * 8;
  tessera_lattice* lattice;
  check(tessera_lattice_create(&lattice, extents, NULL));

  /* Unit links and a constant source, for which the solution is the source over the mass. */
  site* sites = calloc(volume, sizeof(site));
  if (sites == NULL) return 1;
  for (int i = 0; i < volume; ++i) {
    for (int mu = 0; mu < 4; ++mu)
      for (int c = 0; c < 3; ++c) sites[i].link[mu][c][c].re = 1;
    sites[i].source[0].re = 1;
  }
  const tessera_layout layout = {.real = TESSERA_DOUBLE, .order = TESSERA_EVEN_THEN_ODD, .site_stride = sizeof(site)};

  tessera_links* links;
  check(tessera_links_create(&links, lattice, sites[0].link, &layout));
  const tessera_action action = {.kind = TESSERA_HISQ, .time_boundary = TESSERA_PERIODIC, .mass = 0.25};
  tessera_operator* dirac;
  check(tessera_operator_create(&dirac, links, &action));

  tessera_vector *b, *x;
  check(tessera_vector_create(&b, dirac, 1));
  check(tessera_vector_create(&x, dirac, 1));
  check(tessera_vector_load(b, 0, sites[0].source, &layout));
  const tessera_solve_options options = {.tolerance = 1e-12};
  tessera_solve_report report;
  check(tessera_solve(dirac, x, b, &options, &report));
  check(tessera_vector_store(x, 0, sites[0].solution, &layout));

  const double last = sites[volume - 1].solution[0].re;
  printf("%d iterations, true residual %.1e, solution %.12f\n", report.iterations, report.true_residual, last);

  tessera_vector_destroy(x);
  tessera_vector_destroy(b);
  tessera_operator_destroy(dirac);
  tessera_links_destroy(links);
  tessera_lattice_destroy(lattice);
  free(sites);
  return fabs(last - 1 / action.mass) < 1e-9 ? 0 : 1;
}
