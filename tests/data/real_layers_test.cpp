// The figures that ../shared/data/gis/SOURCE.md gives for each file, through the command.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/support.hpp"

namespace muster::test {
namespace {

struct Figure {
  std::string expression;
  double expected, tolerance = 0;
};

void expectFigures(const std::string& file, const std::string& declarations, const std::vector<Figure>& figures) {
  SKIP_WITHOUT_SHARED("data/gis");
  const TemporaryFolder folder;
  folder.write("spots.geojson", R"({"type": "FeatureCollection", "features": [
    {"type": "Feature", "geometry": {"type": "Point", "coordinates": [-5.27, 6.82]}},
    {"type": "Feature", "geometry": {"type": "Point", "coordinates": [28.2, -29.5]}},
    {"type": "Feature", "geometry": {"type": "Point", "coordinates": [-0.109970527, 51.52916347]}},
    {"type": "Feature", "geometry": {"type": "Point", "coordinates": [1.0961116, 49.4373287]}}]})");
  std::string model = "model M\n" + declarations + "\n";
  for (std::size_t i = 0; i < figures.size(); ++i) model += fmt::format("probe p{} = {}\n", i, figures[i].expression);
  folder.write("m.muster", model);
  const Outcome outcome =
      folder.muster({"run", "m.muster", "--steps", "0", "--set", "a=" + sharedPath("data/gis/" + file)});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  for (std::size_t i = 0; i < figures.size(); ++i) {
    EXPECT_NEAR(std::stod(csvColumn(outcome.out, fmt::format("p{}", i)).at(0)), figures[i].expected,
                figures[i].tolerance)
        << figures[i].expression;
  }
}

const std::string kCells = "plane { like = [a] }\ncell { attribute v: real? = a.at(position) }\n";
const std::string kSpots = "\ndata spots from \"spots.geojson\" {}";

TEST(RealLayers, PopulationGrid) {
  expectFigures("popu.asc", kCells + "raster a from \"a.asc\"",
                {{"count(Cell)", 109 * 109},
                 {"count(Cell where it.v == none)", 2836},
                 {"min(Cell, it.v ?? 99)", 0.1106193},
                 {"max(Cell, it.v ?? 0)", 40.61264},
                 {"sum(Cell, it.v ?? 0)", 11662.0413942, 1e-6},
                 {"a.at(vec(484179, 10023490))", 0.3945017},
                 {"a.at(vec(487323, 10018034)) ?? -1", -1}});
}

TEST(RealLayers, LandCover) {
  expectFigures("land-cover.tif", kCells + "raster a from \"a.tif\"",
                {{"count(Cell)", 169 * 157},
                 {"min(Cell, it.v!)", 112},
                 {"max(Cell, it.v!)", 523},
                 {"sum(Cell, it.v!)", 8165629},
                 {"count(Cell where it.v! == 311)", 7368},
                 {"cell_at(vec(1214631, 6086810))?.v", 312}});
}

TEST(RealLayers, RiverBasins) {
  expectFigures(
      "UGselect.shp", R"(data a from "a.shp" { code_ug: text; libelle_ug: text; commentair: text? })",
      {{"count(a)", 7},
       {"min(a, area(it.shape))", 361618777.28, 0.01},
       {"max(a, area(it.shape))", 1578372486.15, 0.01},
       {"sum(a, area(it.shape))", 4431475350.16, 0.01},
       {"count(a where it.commentair == none)", 4},
       {R"(count(a where contains(it.shape, vec(568557, 6239220)) and it.code_ug == "164" and it.libelle_ug == "Lèze"))",
        1}});
}

TEST(RealLayers, Roads) {
  expectFigures("roads.shp",
                "plane { like = [a], columns = 1, rows = 1 }\n"
                R"(data a from "a.shp" { maxspeed: int; lanes: int; oneway: bool? })" +
                    kSpots,
                {{"count(a)", 372},
                 {"sum(a, length(it.shape))", 22048.65, 0.01},
                 {"sum(a, it.maxspeed)", 15215},
                 {"sum(a, it.lanes)", 460},
                 {"count(a where it.oneway ?? false)", 211},
                 {"count(a where it.oneway == none)", 132},
                 {"length(points(a[1].shape)[1] - spots[4].position)", 0, 0.01}});
}

TEST(RealLayers, Countries) {
  expectFigures(
      "world.gpkg", R"(data a from "a.gpkg" { name: text "name_long"; pop: real? })" + kSpots,
      {{"count(a)", 177},
       {"count(a where it.pop == none)", 10},
       {"sum(a, it.pop ?? 0)", 7150238276},
       {R"(sum(a where contains(it.shape, spots[1].position) and it.name == "Côte d'Ivoire", it.pop!))", 22531350},
       {"count(a where contains(it.shape, spots[2].position))", 1},
       {R"(count(a where contains(it.shape, spots[2].position) and it.name == "Lesotho"))", 1}});
}

TEST(RealLayers, CycleHire) {
  expectFigures(
      "cycle_hire.geojson",
      "plane { like = [a], columns = 1, rows = 1 }\n"
      R"(data a from "a.geojson" { name: text; nbikes: int; nempty: int })" +
          kSpots,
      {{"count(a)", 742},
       {"max(a, it.nbikes)", 51},
       {"sum(a, it.nbikes)", 9055},
       {"sum(a, it.nempty)", 9911},
       {R"(sum(a where length(it.position - spots[3].position) < 0.01 and it.name == "River Street", it.nbikes))", 4}});
}

TEST(RealLayers, WorldBankTable) {
  expectFigures("worldbank_df.csv", R"(data a from "a.csv" { iso_a2: text?; urban_pop: int? })",
                {{"count(a)", 177},
                 {"count(a where it.iso_a2 == none)", 3},
                 {"count(a where it.urban_pop == none)", 9},
                 {"sum(a, it.urban_pop ?? 0)", 3848600978},
                 {R"(sum(a where it.iso_a2 == "NA", it.urban_pop!))", 1083022}});
}

}  // namespace
}  // namespace muster::test
