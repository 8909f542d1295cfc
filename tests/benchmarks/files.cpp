// Each reader and writer, beside GDAL's own programs or hand-written C++, and checkpoints beside zstd.
#include <fmt/format.h>

#include <random>

#include "tests/benchmarks/growth.hpp"

namespace muster::bench {
namespace {

Command runModel(const std::string& text, const Command& options) {
  return muster({"run", scratch().write("files.muster", "model Files\n" + text), "--threads", "1"}) + options;
}

/// Runs it once, so that its native code is cached.
Timer warmTimer(const Command& command) {
  run(command);
  return timer({command});
}

Command inScratch(const Command& command) { return Command{"env", "-C", scratch().path()} + command; }

/// Rows of a name, a value and a point in UTM zone 31.
std::string writeTable(int rows) {
  std::string table = "name,value,x,y\n";
  std::mt19937 random(rows);
  for (int row = 0; row < rows; ++row)
    table += fmt::format("farm {},{},{},{}\n", row, double(random() % 100'000) / 100, 500'000 + random() % 9000,
                         4'000'000 + random() % 9000);
  return scratch().write("table.csv", table);
}

/// A name that nothing has, as GDAL's programs replace no file.
std::string newInput(const std::string& extension) {
  static int inputs = 0;
  return scratch() / fmt::format("input{}.{}", ++inputs, extension);
}

std::string writeLayer(int rows, const std::string& extension, const Command& options = {}) {
  const std::string path = newInput(extension);
  run(Command{"ogr2ogr", path, writeTable(rows), "-oo", "X_POSSIBLE_NAMES=x", "-oo", "Y_POSSIBLE_NAMES=y", "-oo",
              "KEEP_GEOM_COLUMNS=NO", "-oo", "AUTODETECT_TYPE=YES", "-s_srs", "EPSG:32631", "-t_srs", "EPSG:32631"} +
      options);
  return path;
}

Timer readingRows(const std::string& path, const std::string& fields, int rows) {
  const std::string model = fmt::format("data rows from \"{}\" {{ {} }}\nprobe size = count(rows)\n", path, fields);
  return timer({printing(runModel(model, {"--steps", "0"}), fmt::format("0,{}\n", rows))});
}

Contest readingText(int rows) {
  return {readingRows(writeTable(rows), "name: text; value: real", rows),
          timer({inScratch(sizedBaseline("read-table", 1, rows))})};
}

Feature readingLayer(const std::string& extension, const Command& options = {},
                     const std::string& fields = "name: text; value: real") {
  return {"read-" + extension, "ogr2ogr", 2000, [=](int rows) -> Contest {
            const std::string path = writeLayer(rows, extension, options);
            return {readingRows(path, fields, rows), timer({{"ogr2ogr", "-f", "Memory", "memory", path}})};
          }};
}

/// GDAL cannot write this one.
Contest readingTopology(int rows) {
  std::vector<std::string> points;
  points.reserve(rows);
  for (int row = 0; row < rows; ++row)
    points.push_back(fmt::format(R"({{"type":"Point","coordinates":[{},{}],"properties":{{"value":{}}}}})",
                                 500 + row % 100, 500 + row / 100, row));
  const std::string path = scratch().write(
      "points.topojson",
      fmt::format(
          R"({{"type":"Topology","arcs":[],"objects":{{"farms":{{"type":"GeometryCollection","geometries":[{}]}}}}}})",
          fmt::join(points, ",")));
  return {readingRows(path, "value: real; crs = \"none\"", rows), timer({{"ogr2ogr", "-f", "Memory", "memory", path}})};
}

std::string writeRaster(int pixels, const std::string& extension, const std::string& driver) {
  std::string grid =
      fmt::format("ncols 500\nnrows {}\nxllcorner 500000\nyllcorner 4000000\ncellsize 10\n", pixels / 500);
  std::mt19937 random(pixels);
  for (int pixel = 1; pixel <= pixels; ++pixel) grid += fmt::format("{}.5{}", random() % 999, pixel % 500 ? ' ' : '\n');
  const std::string path = newInput(extension);
  run({"gdal_translate", "-of", driver, "-a_srs", "EPSG:32631", scratch().write("grid.asc", grid), path});
  return path;
}

Feature readingRaster(const std::string& extension, const std::string& driver) {
  return {
      "read-raster-" + extension, "gdal_translate", 100'000, [=](int pixels) -> Contest {
        const std::string path = writeRaster(pixels, extension, driver);
        const std::string model = fmt::format(
            "raster relief from \"{}\"\nplane {{ like = [relief] }}\nprobe known = count(Cell, relief.at(it.position) "
            "!= none)\n",
            path);
        return {
            timer({printing(runModel(model, {"--steps", "0", "--engine", "native"}), fmt::format("0,{}\n", pixels))}),
            timer({{"gdal_translate", "-of", "MEM", path, "memory"}})};
      }};
}

Command withResults(const Command& options) {
  return Command{"--engine", "native", "--out", output("results")} + options;
}

Contest writingProbes(int steps) {
  const std::string model =
      "probe third = clock.step div 1000\nprobe rain = uniform(0, 1)\nprobe sun = uniform(0, 1)\n";
  return {warmTimer(runModel(model, {"--engine", "native", "--steps", std::to_string(steps)})),
          timer({inScratch(sizedBaseline("print-table", 1, steps))})};
}

std::string herd(int size, const std::string& space = "") {
  return fmt::format(R"({}
agent Cow {{
  attribute mass: real = uniform(0, 1) next uniform(0, 1)
  attribute milk: real = uniform(0, 1) next uniform(0, 1)
}}
start {{ create {} Cow }}
)",
                     space, size);
}

Contest recording(int rows) {
  const Command options{"--steps", "9", "--record", "Cow.mass", "--record", "Cow.milk"};
  return {warmTimer(runModel(herd(rows / 10), withResults(options))),
          timer({inScratch(sizedBaseline("write-table", 1, rows))})};
}

/// The peer copies the file that Muster wrote.
Contest writingMap(const std::string& model, const std::string& file, const Command& program, bool targetFirst) {
  const Timer own = warmTimer(runModel(model, withResults({"--steps", "0"})));
  const std::string written = newInput(file), copy = output(file);
  run({"cp", output("results/" + file), written});
  return {own, timer({program + (targetFirst ? Command{copy, written} : Command{written, copy})})};
}

constexpr const char* kPlane = R"(plane { width = 9000, height = 9000, columns = 1, rows = 1, crs = "EPSG:32631" })";

Contest writingAgents(int agents) { return writingMap(herd(agents, kPlane), "agents.gpkg", {"ogr2ogr"}, true); }

Contest writingCells(int cells) {
  return writingMap(
      fmt::format("grid {{ width = 500, height = {} }}\ncell {{ attribute grass: real = uniform(0, 1) }}\n",
                  cells / 500),
      "cells.tif", {"gdal_translate", "-co", "COMPRESS=DEFLATE"}, false);
}

Contest writingTracks(int rows) {
  const std::string model = "clock { start = 2030-01-01, step = 1 day }\n" + herd(rows / 10, kPlane);
  return {warmTimer(runModel(model, withResults({"--steps", "9", "--record", "Cow.mass"}))),
          timer({{"ogr2ogr", "-f", "KML", output("tracks.kml"), writeLayer(rows, "fgb")}})};
}

/// As many random bytes as the herd's attributes have.
std::string writeState(int agents) {
  std::vector<double> values(2 * std::size_t(agents));
  std::mt19937_64 random(agents);
  for (double& value : values) value = double(random() >> 11) * 0x1p-53;
  return scratch().write("state", {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double)});
}

Contest savingCheckpoint(int agents) {
  const Command plain = runModel(herd(agents), {"--engine", "native", "--steps", "0"});
  return {warmTimer(plain + Command{"--checkpoint", output("checkpoint")}),
          timer({printing(plain, "step"), {"zstd", "-1", writeState(agents), "-o", output("state.zst")}})};
}

Contest restoringCheckpoint(int agents) {
  const Command plain = runModel(herd(agents), {"--engine", "native", "--steps", "0"});
  const std::string checkpoint = newInput("checkpoint"), packed = newInput("zst");
  run(plain + Command{"--checkpoint", checkpoint});
  run({"zstd", "-1", writeState(agents), "-o", packed});
  return {warmTimer(plain + Command{"--restore", checkpoint}),
          timer({printing(plain, "step"), {"zstd", "--test", packed}})};
}

}  // namespace

void addFileBenchmarks(std::vector<Benchmark>& benchmarks) {
  const Command degrees{"-t_srs", "EPSG:4326"};
  addFeatures(benchmarks,
              {{"read-csv", "C++", 50'000, readingText},
               readingLayer("xlsx"),
               readingLayer("ods"),
               readingLayer("shp"),
               readingLayer("shp.zip"),
               readingLayer("gpkg"),
               readingLayer("geojson"),
               readingLayer("fgb"),
               readingLayer("gml"),
               readingLayer("tab"),
               readingLayer("gdb", {"-f", "OpenFileGDB"}),
               readingLayer("kml", {"-f", "KML"}, "name: text"),
               readingLayer("gpx", degrees + Command{"-select", "name"}, "name: text; layer = \"waypoints\""),
               readingLayer("dxf", {"-select", ""}, "crs = \"none\""),
               {"read-topojson", "ogr2ogr", 2000, readingTopology},
               readingRaster("tif", "GTiff"),
               readingRaster("asc", "AAIGrid"),
               readingRaster("gpkg", "GPKG"),
               readingRaster("img", "HFA"),
               readingRaster("bil", "EHdr"),
               {"write-probes", "C++", 50'000, writingProbes},
               {"write-recordings", "C++", 50'000, recording},
               {"write-gpkg", "ogr2ogr", 3000, writingAgents},
               {"write-tif", "gdal_translate", 100'000, writingCells},
               {"write-kml", "ogr2ogr", 3000, writingTracks},
               {"checkpoint-save", "a run and zstd", 200'000, savingCheckpoint},
               {"checkpoint-restore", "a run and zstd", 200'000, restoringCheckpoint}});
}

}  // namespace muster::bench
