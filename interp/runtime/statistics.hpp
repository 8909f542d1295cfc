// Random distributions on the activation's stream, and the queries that need a whole list at once.
#pragma once

#include "interp/runtime/containers.hpp"

namespace muster::runtime {

double drawNormal(Thread& thread, double mean, double sd);
/// The mean and sd are those of the logarithm.
double drawLognormal(Thread& thread, double mean, double sd);
double drawExponential(Thread& thread, double mean);
Word drawPoisson(Thread& thread, double mean);
Word drawBinomial(Thread& thread, Word trials, double probability);
double drawGamma(Thread& thread, double shape, double scale);
double drawBeta(Thread& thread, double alpha, double beta);

/// `wanted` different ints below `count`, or all of them, in random order. Its time follows the number that it gives.
List* drawPlaces(Thread& thread, Word count, Word wanted);
/// The places of the keys, from 0, in a stable increasing order.
List* sortedPlaces(const model::Type* keyType, const List* keys);

// Of at least one real.
double medianOf(const List* reals);
/// That of a sample, which divides by one less than their number; 0 for a single value.
double standardDeviationOf(const List* reals);

}  // namespace muster::runtime
