#include <fmt/core.h>
#include <gmock/gmock.h>

#include <atomic>
#include <cmath>
#include <random>
#include <thread>

#include "interp/data/map_files.hpp"
#include "interp/data/plain_shapes.hpp"
#include "tests/data/loading.hpp"

namespace muster::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view kGrid =
    "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 10\nNODATA_value -9\n1 2\n3 -9\n";

/// Makes a layer with a column `name` from lines of `name;WKT`.
void makeLayer(const TemporaryFolder& folder, const std::string& file, const std::string& rows,
               const std::string& options) {
  folder.write("source.csv", "name;WKT\n" + rows);
  shell(folder, fmt::format("ogr2ogr {} source.csv -oo KEEP_GEOM_COLUMNS=NO {}", file, options));
}

const data::Shape& shapeOf(const data::Table& table, std::size_t row) {
  return *table.columns[table.columns.size() - 2].shapes.at(row);
}

std::string refusalOf(const TemporaryFolder& folder, const std::string& declarations) {
  try {
    inputsOf(folder, declarations);
  } catch (const data::InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Rasters, LieWithNorthAtTheTopInEveryFormat) {
  const TemporaryFolder folder;
  folder.write("g.asc", kGrid);
  shell(folder,
        "gdal_translate -q g.asc g.tif; gdal_translate -q -ot Int16 g.asc g.img; sed 's/$/\\r/' g.asc > crlf.asc");
  for (const std::string file : {"g.asc", "g.tif", "g.img", "crlf.asc"}) {
    const data::Inputs inputs = inputsOf(folder, "raster g from \"" + file + "\"\nplane { like = [g] }");
    const data::Raster& raster = *inputs.rasters[0];
    EXPECT_EQ(std::vector({raster.at({5, 15}), raster.at({5, 5}), raster.at({0, 0}), raster.at({10, 10})}),
              std::vector<double>({1, 3, 3, 2}));
    for (const data::Point outside : {data::Point{15, 5}, {20, 15}, {5, 20}, {-1e-9, 5}, {NAN, 5}, {1e300, 5}}) {
      EXPECT_TRUE(std::isnan(raster.at(outside))) << file << " " << outside.x;
    }
    EXPECT_EQ(inputs.cellSize.x, 10);
    EXPECT_THAT(inputs.warnings.at(0).message, HasSubstr("declares no coordinate system"));
  }
}

TEST(Rasters, KeepTheSignsOfSignedBytes) {
  const TemporaryFolder folder;
  folder.write("g.asc", "ncols 3\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n5 251 128\n");
  shell(
      folder,
      "gdal_translate -q -ot Byte g.asc u.tif; gdal_translate -q -co PIXELTYPE=SIGNEDBYTE -a_nodata -128 u.tif g.tif");
  const data::Inputs inputs = inputsOf(folder, "raster g from \"g.tif\"\nplane { like = [g] }");
  EXPECT_EQ(inputs.rasters[0]->at({0, 0}), 5);
  EXPECT_EQ(inputs.rasters[0]->at({1, 0}), -5);
  EXPECT_TRUE(std::isnan(inputs.rasters[0]->at({2, 0})));
}

TEST(Rasters, OfTheWholeWorldAreSampledFromALocalSystem) {
  const TemporaryFolder folder;
  folder.write("g.asc", kGrid);
  makeLayer(folder, "brest.gpkg", "a;POINT(-4.5 48.4)\n", "-s_srs EPSG:4326 -t_srs EPSG:2154");
  shell(folder, R"(gdal_translate -q -a_srs EPSG:4326 -a_ullr -180 90 180 -90 g.asc usual.tif
                   gdal_translate -q -a_srs EPSG:4326 -a_ullr 0 90 360 -90 g.asc eastward.tif)");
  const data::Inputs inputs = inputsOf(folder, R"(data a from "brest.gpkg" {}
    raster usual from "usual.tif"
    raster eastward from "eastward.tif")");
  EXPECT_EQ(inputs.rasters[0]->at(shapeOf(inputs.tables[0], 0).centre()), 1);
  EXPECT_EQ(inputs.rasters[1]->at(shapeOf(inputs.tables[0], 0).centre()), 2);
}

TEST(Rasters, OfAGeoPackageAreChosenByName) {
  const TemporaryFolder folder;
  folder.write("g.asc", kGrid);
  shell(folder, R"(add="gdal_translate -q -a_srs EPSG:2154 -ot Float32 -co APPEND_SUBDATASET=YES g.asc"
    $add one.gpkg -co RASTER_TABLE=low; cp one.gpkg two.gpkg; $add two.gpkg -co RASTER_TABLE=high -scale 0 1 0 10)");
  const data::Inputs inputs = inputsOf(folder, R"(raster a from "one.gpkg" { layer = "low" }
    raster b from "two.gpkg" { layer = "High" })");
  EXPECT_EQ(inputs.rasters[0]->at({5, 5}), 3);
  EXPECT_EQ(inputs.rasters[1]->at({5, 5}), 30);
  EXPECT_THAT(refusalOf(folder, R"(raster a from "two.gpkg")"), HasSubstr("it has the rasters `low` and `high`"));
}

TEST(Rasters, FillCellsAsTheirCentresAreSampled) {
  const TemporaryFolder folder;
  folder.write("g.asc", kGrid);
  folder.write("m.muster", R"(model M
    raster g from "g.asc"
    plane { like = [g] }
    cell { attribute height: real? = g.at(position) }
    probe average = mean(Cell where it.height != none, it.height!)
    probe north_west = cell_at(vec(5, 15))?.height
    probe south_east = cell_at(vec(15, 5))?.height)");
  const Outcome outcome = folder.muster({"run", "m.muster", "--steps", "0"});
  EXPECT_EQ(outcome.out, "step,average,north_west,south_east\n0,2,1,\n") << outcome.err;
}

TEST(Rasters, WhatIsWrittenReadsBackFromSeveralThreads) {
  constexpr int kColumns = 2100, kRows = 900;  // More than is kept in memory at first.
  data::Table cells{.rows = kColumns * kRows, .columns = {{"label", data::Column::Type::Text}, {"height"}}};
  for (std::size_t cell = 0; cell < cells.rows; ++cell) cells.columns[1].reals.push_back(double(cell) + 0.1);
  const TemporaryFolder folder;
  ASSERT_TRUE(data::writeGeoTiff(folder / "c.tif", cells, {{700'000, 6'600'000, 704'200, 6'602'700}, kColumns, kRows},
                                 "EPSG:2154"));
  const data::Inputs inputs = inputsOf(folder, R"(raster c from "c.tif" { layer = "height" })");
  EXPECT_THAT(inputs.crs, HasSubstr("Lambert-93"));
  std::atomic<int> wrong;
  const auto sample = [&](unsigned seed) {
    std::mt19937 random(seed);
    for (int i = 0; i < 5000; ++i) {
      const std::size_t column = random() % kColumns, row = random() % kRows;
      const double value = inputs.rasters[0]->at({700'001.0 + 2 * column, 6'600'001.0 + 3 * row});
      wrong += value != cells.columns[1].reals[row * kColumns + column];
    }
  };
  std::thread other(sample, 1);
  sample(2);
  other.join();
  EXPECT_EQ(wrong, 0);
}

TEST(Shapes, MeasureAndRelate) {
  const TemporaryFolder folder;
  makeLayer(folder, "s.gpkg",
            "ring;POLYGON((0 0,10 0,10 10,0 10,0 0),(4 4,6 4,6 6,4 6,4 4))\nbend;LINESTRING Z(13 0 1,13 4 1,16 8 1)\n"
            "nowhere;\ndot;POINT(10 5)\nbow;POLYGON((0 0,2 2,2 0,0 2,0 0))\n",
            "-a_srs EPSG:3035");
  const data::Inputs inputs = inputsOf(folder, "data s from \"s.gpkg\" { name: text }");
  const data::Table& table = inputs.tables[0];
  const data::Shape &ring = shapeOf(table, 0), &bend = shapeOf(table, 1), &dot = shapeOf(table, 2);
  EXPECT_THAT(inputs.warnings.at(0).message, HasSubstr("1 in all, from feature 3"));
  EXPECT_EQ(std::vector({ring.area(), ring.length(), bend.length(), shapeOf(table, 3).area(), ring.distance(bend)}),
            std::vector<double>({96, 48, 9, 2, 3}));
  EXPECT_EQ(std::vector({ring.contains({0, 5}), ring.contains({5, 5}), ring.contains(dot), ring.intersects(bend),
                         ring.intersects(ring)}),
            std::vector({true, false, true, false, true}));
  EXPECT_EQ(ring.parts().size(), 2);
  for (const auto& [point, expected] :
       std::vector<std::pair<data::Point, data::Point>>{{ring.nearestTo({5, 5.5}), {5, 6}},
                                                        {ring.nearestTo({1, 2}), {1, 2}},
                                                        {bend.nearestTo({0, 3}), {13, 3}},
                                                        {bend.along(6.5), {14.5, 6}},
                                                        {bend.along(-1), {13, 0}},
                                                        {bend.along(99), {16, 8}},
                                                        {ring.along(12), {10, 2}},
                                                        {ring.centre(), {5, 5}}}) {
    EXPECT_NEAR(std::hypot(point.x - expected.x, point.y - expected.y), 0, 1e-12) << expected.x << " " << expected.y;
  }
}

TEST(Shapes, OfEveryTypeCanBeMeasuredAndCompared) {
  const std::vector<std::tuple<std::string, double, double>> areasAndLengths{
      {"TIN Z(((0 0 0,4 0 0,0 4 0,0 0 0)),((4 0 0,4 4 1,0 4 0,4 0 0)))", 16, 16},
      {"TRIANGLE((0 0,4 0,0 3,0 0))", 6, 12},
      {"GEOMETRYCOLLECTION(POINT(9 9),POLYGON((0 0,4 0,4 4,0 4,0 0)))", 16, 16},
      {"GEOMETRYCOLLECTION(POLYGON((0 0,3 0,3 4,0 4,0 0)),POLYGON((1 0,4 0,4 4,1 4,1 0)))", 16, 16},
      {"GEOMETRYCOLLECTION(POINT(9 9),LINESTRING(0 0,4 0))", 0, 4},
      {"MULTIPOLYGON(((0 0,4 0,4 4,0 4,0 0)),((1 1,3 1,3 3,1 3,1 1)))", 12, 24},
      {"MULTILINESTRING(EMPTY,(0 0,4 0),(5 5,6 5))", 0, 5},
      {"POLYGON((0 0,4 0,2 0,0 0))", 0, 8},
  };
  std::string rows = "edge;LINESTRING(1 0,2 0)\n";
  for (const auto& each : areasAndLengths) rows += "a;" + std::get<0>(each) + "\n";
  const TemporaryFolder folder;
  makeLayer(folder, "s.gpkg", rows, "-a_srs EPSG:3035");
  const data::Inputs inputs = inputsOf(folder, "data s from \"s.gpkg\" {}");
  std::size_t row = 0;
  for (const auto& [text, area, length] : areasAndLengths) {
    const data::Shape& shape = shapeOf(inputs.tables[0], ++row);
    EXPECT_EQ(std::vector({shape.area(), shape.length(), shape.distance(data::PlainShape({2, -3, 2, -3})),
                           shape.nearestTo({2, -3}).x}),
              std::vector<double>({area, length, 3, 2}))
        << text;
    EXPECT_TRUE(shape.contains(shapeOf(inputs.tables[0], 0)) && shape.contains(shape.along(1))) << text;
  }
}

TEST(Shapes, MustReachTheSpaceToBecomeAgents) {
  const TemporaryFolder folder;
  makeLayer(folder, "s.gpkg", "across;LINESTRING(9 1,29 1)\npast;LINESTRING(9 14,15 8)\n", "-a_srs EPSG:3035");
  folder.write("m.muster", R"(model M
    data roads from "s.gpkg" {}
    plane { width = 10, height = 10 }
    agent Road
    start { for row in roads { create Road { shape = row.shape } } })");
  EXPECT_THAT(folder.muster({"run", "m.muster", "--steps", "0"}).err,
              testing::AllOf(HasSubstr("vec(12, 11), where all of its shape lies outside"), HasSubstr("feature 2")));
}

TEST(Shapes, PlainOnesAgreeWithTheSameBoxesFromALayer) {
  std::mt19937 random(3);
  std::vector<data::PlainShape> plain;
  std::string rows;
  for (int i = 0; i < 30; ++i) {
    const double x = random() % 8, y = random() % 8, side = random() % 4;
    plain.emplace_back(data::Box{x, y, x + side, y + 2 * side});
    rows += side == 0
                ? fmt::format("p;POINT({} {})\n", x, y)
                : fmt::format("b;POLYGON(({0} {1},{2} {1},{2} {3},{0} {3},{0} {1}))\n", x, y, x + side, y + 2 * side);
  }
  const TemporaryFolder folder;
  makeLayer(folder, "s.gpkg", rows, "-a_srs EPSG:3035");
  const data::Inputs inputs = inputsOf(folder, "data s from \"s.gpkg\" {}");
  const auto facts = [](const data::Shape& a, const data::Shape& b) {
    const data::Point near = a.nearestTo(b.centre()), along = a.along(b.length());
    return std::vector<double>({a.area(), a.length(), a.distance(b), double(a.contains(b)), double(a.intersects(b)),
                                near.x, near.y, along.x, along.y, double(a.points().size())});
  };
  for (std::size_t i = 0; i < plain.size(); ++i) {
    for (std::size_t j = 0; j < plain.size(); ++j) {
      const data::Shape &a = shapeOf(inputs.tables[0], i), &b = shapeOf(inputs.tables[0], j);
      ASSERT_THAT((std::vector{facts(plain[i], plain[j]), facts(plain[i], b), facts(a, plain[j])}),
                  testing::Each(testing::Pointwise(testing::DoubleNear(1e-12), facts(a, b))));
    }
  }
}

TEST(Systems, LayersLineUpInEitherOrder) {
  const TemporaryFolder folder;
  // Lambert-93 has its origin, (700000, 6600000), at 3 degrees east and 46.5 north.
  makeLayer(folder, "homes.geojson", "home;POINT(3 46.5)\n", "-a_srs EPSG:4326");
  makeLayer(folder, "districts.shp",
            "d;POLYGON((699900 6599900,700100 6599900,700100 6600100,699900 6600100,699900 6599900))\n",
            "-a_srs EPSG:2154");
  folder.write("g.asc", "ncols 2\nnrows 1\nxllcorner 2.985\nyllcorner 46.495\ncellsize 0.01\n7 8\n");
  const std::string layers = R"(data homes from "homes.geojson" {}
    data districts from "districts.shp" {}
    raster g from "g.asc" { crs = "EPSG:4326" }
    )";
  for (const char* space : {"plane { like = [homes, districts] }", "plane { like = [districts, homes] }", ""}) {
    const data::Inputs inputs = inputsOf(folder, layers + space);
    const data::Point home = shapeOf(inputs.tables[0], 0).centre();
    EXPECT_NEAR(std::hypot(home.x - 700'000, home.y - 6'600'000), 0, 1e-3) << space;
    EXPECT_EQ(inputs.rasters[0]->at(home), 8);
  }
  const data::Inputs stated = inputsOf(folder, layers + R"(plane { like = [districts], crs = "EPSG:3035" })");
  data::Point home = shapeOf(stated.tables[0], 0).centre();
  EXPECT_TRUE(shapeOf(stated.tables[1], 0).contains(home));
  data::toLongitudeLatitude({&home, 1}, stated.crs);
  EXPECT_NEAR(std::hypot(home.x - 3, home.y - 46.5), 0, 1e-7);
}

TEST(Systems, LengthsAreInMetresWhateverTheLayersUnit) {
  const TemporaryFolder folder;
  makeLayer(folder, "degrees.gpkg", "a;LINESTRING(-74 40.70,-74 40.71)\n", "-a_srs EPSG:4326");
  makeLayer(folder, "fiji.gpkg", "a;LINESTRING(179.99 0,179.99 0.01)\nb;POINT(-179.99 0)\n", "-a_srs EPSG:4326");
  shell(folder, "ogr2ogr feet.shp degrees.gpkg -t_srs EPSG:2263; ogr2ogr web.gpkg degrees.gpkg -t_srs EPSG:3857");
  // A hundredth of a degree along a meridian of WGS 84.
  for (const auto& [file, metres] : {std::pair("degrees.gpkg", 1110.48), std::pair("feet.shp", 1110.48),
                                     std::pair("web.gpkg", 1110.48), std::pair("fiji.gpkg", 1105.74)}) {
    const data::Inputs inputs = inputsOf(folder, fmt::format("data a from \"{}\" {{}}\nplane {{ like = [a] }}", file));
    EXPECT_NEAR(shapeOf(inputs.tables[0], 0).length(), metres, 0.05) << file;
    EXPECT_LT(inputs.extent->east - inputs.extent->west, 2300) << file;
  }
}

TEST(Systems, AStatedSystemThatStretchesLengthsIsWarnedOf) {
  const TemporaryFolder folder;
  makeLayer(folder, "a.gpkg", "a;LINESTRING(3 46,3.01 46.01)\n", "-a_srs EPSG:4326");
  const auto warningsIn = [&](const char* system) {
    return inputsOf(folder, fmt::format("data a from \"a.gpkg\" {{}}\nplane {{ like = [a], crs = \"{}\" }}", system))
        .warnings;
  };
  EXPECT_TRUE(warningsIn("EPSG:2154").empty());
  ASSERT_EQ(warningsIn("EPSG:3857").size(), 1);
  EXPECT_THAT(warningsIn("EPSG:3857")[0].message, testing::HasSubstr("stretches lengths"));
}

TEST(Systems, EastIsXWhateverTheAxesOfTheFile) {
  const TemporaryFolder folder;
  makeLayer(folder, "a.gpkg", "a;LINESTRING(9 -26,9.02 -25.99)\n", "-a_srs EPSG:4326");
  // Latitude first; northing first; westing and southing.
  shell(folder,
        R"(ogr2ogr degrees.gml a.gpkg -dsco FORMAT=GML3; ogr2ogr north.gml a.gpkg -t_srs EPSG:31467 -dsco FORMAT=GML3
                   ogr2ogr west.gpkg a.gpkg -t_srs EPSG:2046)");
  for (const char* file : {"degrees.gml", "north.gml", "west.gpkg"}) {
    const data::Inputs inputs = inputsOf(folder, fmt::format("data a from \"{}\" {{}}", file));
    const std::vector<data::Point> ends = shapeOf(inputs.tables[0], 0).points();
    EXPECT_NEAR(ends[1].x - ends[0].x, 2002, 5) << file;
    EXPECT_NEAR(ends[1].y - ends[0].y, 1108, 5) << file;
  }
}

TEST(Layers, InKmlKeepTheirOwnColumns) {
  const TemporaryFolder folder;
  folder.write("a.kml", R"(<kml xmlns="http://www.opengis.net/kml/2.2"><Document><Placemark><name>Well</name>
    <ExtendedData><Data name="depth"><value>12.5</value></Data></ExtendedData>
    <Point><coordinates>3,46.5</coordinates></Point></Placemark></Document></kml>)");
  shell(folder, "ogr2ogr a.kmz a.kml");
  for (const std::string file : {"a.kml", "a.kmz"})
    EXPECT_EQ(firstTableOf(folder, "data a from \"" + file + "\" { name: text; depth: real }"), "Well|12.5;");
}

TEST(Layers, GiveAListAsItsJson) {
  const TemporaryFolder folder;
  folder.write("a.geojson", R"({"type": "Feature", "properties": {"crops": [1, 2]},
                                "geometry": {"type": "Point", "coordinates": [1, 2]}})");
  EXPECT_EQ(firstTableOf(folder, R"(data a from "a.geojson" { crops: text })"), "[ 1, 2 ];");
}

TEST(Layers, AccentsArriveWholeWhateverTheTableClaims) {
  const TemporaryFolder folder;
  makeLayer(folder, "latin.shp", "Ariège;POINT(0 0)\n", "-lco ENCODING=ISO-8859-1");
  makeLayer(folder, "marked.shp", "Ariège;POINT(0 0)\n", "");
  makeLayer(folder, "utf.shp", "Ariège;POINT(0 0)\n", "-lco ENCODING=UTF-8");
  // The byte at 29 names the code page, and `W` is Latin-1.
  shell(folder, R"(for e in shp shx dbf; do cp utf.$e bare.$e; cp utf.$e liar.$e; done; rm latin.cpg
                   printf W | dd of=liar.dbf bs=1 seek=29 conv=notrunc)");
  for (const std::string name : {"latin", "marked", "utf", "bare", "liar"}) {
    EXPECT_EQ(firstTableOf(folder, "data a from \"" + name + ".shp\" { name: text }"), "Ariège;") << name;
  }
}

TEST(Layers, NameTheFileAndCauseOfEachFault) {
  const TemporaryFolder folder;
  makeLayer(folder, "a.shp", "a;LINESTRING(1.11 49.1,1.12 49.2)\nb;LINESTRING(1.12 49.2,1.13 49.3)\n",
            "-a_srs EPSG:4326");
  folder.write("g.asc", kGrid);
  shell(
      folder,
      R"(for n in noshx nodbf noprj badprj cutprj cutshp cutdbf; do for e in shp shx dbf prj; do cp a.$e $n.$e; done; done
    rm noshx.shx nodbf.dbf noprj.prj; echo nonsense > badprj.prj; truncate -s -20 cutshp.shp cutdbf.dbf cutprj.prj
    ogr2ogr cut.geojson a.shp; truncate -s -60 cut.geojson; ogr2ogr two.gpkg a.shp; cp two.gpkg cut.gpkg
    ogr2ogr -update two.gpkg a.shp -nln b; truncate -s 50000 cut.gpkg; ogr2ogr far.gpkg a.shp -t_srs EPSG:2154
    ogr2ogr wrong.gpkg far.gpkg -a_srs EPSG:4326; head -c -4 g.asc > cut.asc
    sed 's/^3/NA/' g.asc > word.asc; sed 's/^1/1 1/' g.asc > long.asc
    ogr2ogr a.geojson a.shp; sed '0,/"Feature"/s//"feature"/' a.geojson > typo.geojson
    gdal_translate -q -ot CFloat32 g.asc complex.tif; gdal_translate -q -gcp 0 0 5 5 -gcp 2 0 9 5 -gcp 0 2 5 1 g.asc pinned.tif
    gdal_translate -q -outsize 600 600 g.asc cut.tif; truncate -s -100000 cut.tif)");
  for (const auto& [declarations, expected] : std::vector<std::pair<std::string, std::string>>{
           {R"(data a from "noshx.shp" {})", "noshx.shx` is missing"},
           {R"(data a from "nodbf.shp" {})", "nodbf.dbf` is missing"},
           {R"(data a from "noprj.shp" {})", "its coordinates could be degrees"},
           {R"(data a from "noprj.shp" { crs = "EPSG:4326" })", "accepted"},
           {R"(data a from "cutprj.shp" {})", "cutprj.prj` describes an unknown coordinate system"},
           {R"(data a from "badprj.shp" {})", "badprj.prj` describes an unknown coordinate system"},
           {R"(data a from "a.shp" { crs = "EPSG:999999" })", "\"EPSG:999999\" is an unknown coordinate system"},
           {R"(plane { width = 1, height = 1, crs = "Mars" })", "\"Mars\" is an unknown coordinate system"},
           {R"(data a from "cutshp.shp" {})", "cutshp.shp`: it is damaged or cut short at record 2"},
           {R"(data a from "cutdbf.shp" { name: text })", "cutdbf.shp`: it is damaged or cut short at record 2"},
           {R"(data a from "cut.geojson" {})", "cut.geojson`: it is damaged or cut short"},
           {R"(data a from "cut.gpkg" {})", "cut.gpkg`: it is damaged or cut short"},
           {R"(raster a from "cut.asc")", "cut.asc`: it is damaged or cut short"},
           {R"(raster a from "word.asc")", "line 8, column 1: `NA` is not a number"},
           {R"(raster a from "long.asc")", "5 values where its header promises 4"},
           {R"(data a from "typo.geojson" {})", "one of its features lacks"},
           {R"(raster a from "cut.tif")", "cut.tif`: it is damaged or cut short"},
           {R"(raster a from "g.asc" { layer = "2" })", "it has no band `2`"},
           {R"(raster a from "complex.tif")", "it holds complex numbers"},
           {R"(raster a from "pinned.tif")", "it is placed only by control points"},
           {R"(raster a from "a.shp")", "is not a raster"},
           {R"(data a from "two.gpkg" {})", "it has the layers `a` and `b`"},
           {R"(data a from "two.gpkg" { layer = "B" })", "accepted"},
           {R"(data a from "wrong.gpkg" {})", "are not longitude and latitude"},
           {R"(data a from "a.shp" { name: int })", "feature 1, column 1 (`name`): `a` is not a number"},
           {"data a from \"far.gpkg\" {}\nraster g from \"g.asc\"", "g.asc`: it declares no coordinate system"},
           {"data a from \"a.shp\" {}\nraster g from \"g.asc\"", "which are in longitude and latitude"},
       }) {
    EXPECT_THAT(refusalOf(folder, declarations), HasSubstr(expected)) << declarations;
  }
}

TEST(Results, LieExactlyOverTheInputs) {
  const TemporaryFolder folder;
  folder.write("g.asc", "ncols 2\nnrows 2\nxllcorner 700000\nyllcorner 6600000\ncellsize 10\n1 2\n3 4\n");
  makeLayer(folder, "farms.shp", "Lèze;POLYGON((700000 6600000,700008 6600000,700000 6600008,700000 6600000))\n",
            "-a_srs EPSG:2154");
  folder.write("m.muster", R"(model M
    raster g from "g.asc" { crs = "EPSG:2154" }
    data farms from "farms.shp" { name: text }
    plane { like = [g] }
    cell { attribute height: real = g.at(position)! }
    agent Farm { attribute name: text; attribute fid: int = 7 }
    start { for row in farms { create Farm { shape = row.shape, name = row.name } } })");
  shell(folder, "muster run m.muster --steps 1 --out out; muster run m.muster --steps 1 --out out");
  EXPECT_EQ(shell(folder, "gdallocationinfo -valonly -l_srs EPSG:2154 out/*.tif 700001 6600019"), "1\n");
  const std::string farms = shell(folder, "ogrinfo -al out/*.gpkg");
  for (const char* expected : {"Lambert-93", "Geometry: Polygon", "name (String) = Lèze", "fid_ (Integer64) = 7",
                               "Extent: (700000.000000, 6600000.000000) - (700008.000000, 6600008.000000)"}) {
    EXPECT_THAT(farms, HasSubstr(expected));
  }
}

TEST(Results, KeepASystemThatGeoTiffCannotExpress) {
  const TemporaryFolder folder;
  folder.write("m.muster", R"(model M
    plane { width = 2, height = 2, crs = "EPSG:8857" }
    cell { attribute height: real = 1 })");
  shell(folder, "muster run m.muster --steps 1 --out out; muster run m.muster --steps 1 --out out");
  EXPECT_THAT(shell(folder, "gdalinfo out/cells.tif"), HasSubstr("Equal Earth"));
  EXPECT_THAT(shell(folder, "ls -A out"), testing::Not(HasSubstr(".muster")));
}

TEST(Results, NameTheFileThatAStarMatched) {
  const TemporaryFolder folder;
  folder.write("use_1.csv", "kw\n1\n2\n");
  folder.write("use_2.csv", "kw\n3\n");
  folder.write("use_3.csv", "kw\n4\n");
  folder.write("m.muster", R"(model M
    data loads from "use_*.csv" { kw: real }
    start { for row in loads { expect row.kw < 3 } })");
  EXPECT_THAT(folder.muster({"run", "m.muster", "--steps", "0"}).err, HasSubstr("(`use_2.csv`, line 2)"));
}

}  // namespace
}  // namespace muster::test
