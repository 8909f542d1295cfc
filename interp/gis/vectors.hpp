// Workbooks and vector layers as rows of text.
#pragma once

#include "interp/data/row_source.hpp"
#include "interp/gis/systems.hpp"

namespace muster::gis {

std::unique_ptr<data::RowSource> openWorkbook(const std::string& path);

/// Gives no row for a feature without a geometry. Keeps the geometry of the rows that it last gave.
class VectorRows final : public data::RowSource {
 public:
  VectorRows(const std::string& path, const model::Reading& reading);
  std::vector<std::string> parts() override;
  void read(std::size_t part, const data::RowVisitor& visit) override;

  /// Null when the layer last read declares none.
  System system() const;
  std::span<const Geometry> geometries() const { return geometries_; }
  /// The numbers of the features that were left out.
  std::span<const std::uint32_t> placeless() const { return placeless_; }

 private:
  std::string path_, encoding_;
  Dataset dataset_;
  OGRLayerH layer_ = nullptr;
  std::vector<int> layerNumbers_;
  std::vector<Geometry> geometries_;
  std::vector<std::uint32_t> placeless_;
};

}  // namespace muster::gis
