// Streams the recordings of placed agents as KML: a placemark for each agent and step, stamped with the step's time.
#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "interp/run/observer.hpp"

namespace muster::run {

/// The file is a whole document after every flush. A failure to write throws FileError.
class KmlWriter {
 public:
  /// `crs` is the system of the positions, and must not be empty.
  KmlWriter(std::string path, std::string_view title, std::string crs);

  /// The table has `id` first, and `position` among the rest.
  void write(const data::Table& table, const Observation& observation);
  void flush();

 private:
  void locate(const data::Column& positions);

  std::string path_, crs_, pending_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::vector<double> positions_;  ///< Those last seen, which are projected again only when they change.
  std::vector<data::Point> degrees_;
};

}  // namespace muster::run
