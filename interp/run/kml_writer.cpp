#include "interp/run/kml_writer.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "interp/data/csv_writer.hpp"
#include "interp/data/map_files.hpp"
#include "lang/base/files.hpp"
#include "lang/base/text.hpp"
#include "lang/base/value_text.hpp"

namespace muster::run {
namespace {

constexpr std::string_view kClosing = "</Document></kml>\n";
constexpr std::size_t kBufferBytes = 1 << 16;

}  // namespace

KmlWriter::KmlWriter(std::string path, std::string_view title, std::string crs)
    : path_(std::move(path)), crs_(std::move(crs)), file_(std::fopen(path_.c_str(), "we"), std::fclose) {
  if (!file_) throw FileError("write", path_, std::strerror(errno));
  pending_ = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<kml xmlns=\"http://www.opengis.net/kml/2.2\"><Document><name>{}</name>\n",
      escapeMarkup(title));
}

void KmlWriter::write(const data::Table& table, const Observation& observation) {
  std::string stamp;
  if (observation.time) {
    // Step 0 has no time of its own, and a placemark without one would be shown at all times.
    if (observation.step == 0) return;
    appendIsoDate(stamp, *observation.time);
    stamp = fmt::format("<TimeStamp><when>{}</when></TimeStamp>", stamp);
  }
  const data::Column& positions = *findColumn(table, "position");
  if (table.rows == 0 || isMissing(positions, 0)) return;
  locate(positions);
  for (std::size_t row = 0; row < table.rows; ++row) {
    pending_ +=
        fmt::format(R"(<Placemark><name>{} {}</name>{}<ExtendedData><Data name="step"><value>{}</value></Data>)",
                    escapeMarkup(table.name), table.columns.front().integers[row], stamp, observation.step);
    for (const data::Column& column : table.columns)
      if (&column != &positions && !isMissing(column, row))
        pending_ += fmt::format(R"(<Data name="{}"><value>{}</value></Data>)", escapeMarkup(column.name),
                                escapeMarkup(data::valueText(column, row)));
    pending_ += fmt::format("</ExtendedData><Point><coordinates>{:.7f},{:.7f}</coordinates></Point></Placemark>\n",
                            degrees_[row].x, degrees_[row].y);
    if (pending_.size() >= kBufferBytes) flush();
  }
}

void KmlWriter::flush() {
  if (pending_.empty()) return;
  const std::string text = std::exchange(pending_, {}).append(kClosing);
  if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size() ||
      std::fseek(file_.get(), -long(kClosing.size()), SEEK_CUR) != 0)
    throw FileError("write", path_, std::strerror(errno));
}

void KmlWriter::locate(const data::Column& positions) {
  if (positions.reals == positions_) return;
  positions_ = positions.reals;
  degrees_.clear();
  for (std::size_t i = 0; i < positions_.size(); i += 2) degrees_.push_back({positions_[i], positions_[i + 1]});
  data::toLongitudeLatitude(degrees_, crs_);
}

}  // namespace muster::run
