#include "interp/gis/gdal.hpp"

#include <cpl_conv.h>
#include <cpl_http.h>
#include <cpl_string.h>
#include <cpl_vsi_virtual.h>
#include <fmt/core.h>
#include <gdal_frmts.h>
#include <unistd.h>

#include <atomic>
#include <stdexcept>

#include "lang/base/encoding.hpp"
#include "lang/base/files.hpp"

// Declared in ogrsf_frmts.h, which brings all of OGR's classes with it.
extern "C" {
void RegisterOGRDXF();
void RegisterOGRESRIJSON();
void RegisterOGRFlatGeobuf();
void RegisterOGRGML();
void RegisterOGRGPX();
void RegisterOGRGeoJSON();
void RegisterOGRGeoJSONSeq();
void RegisterOGRGeoPackage();
void RegisterOGRLIBKML();
void RegisterOGRODS();
void RegisterOGROpenFileGDB();
void RegisterOGRShape();
void RegisterOGRTAB();
void RegisterOGRTopoJSON();
void RegisterOGRXLS();
void RegisterOGRXLSX();
}

namespace muster::gis {
namespace {

/// GDAL remembers only its last message, so a warning would hide the failure before it.
thread_local std::string lastFailure;

void noteError(CPLErr level, CPLErrorNum, const char* message) {
  if (level >= CE_Failure) lastFailure = message;
}

/// Only formats that hold their own data: none of the virtual datasets, web services and databases.
void registerDrivers() {
  for (const auto add : {GDALRegister_GTiff,    GDALRegister_AAIGrid,   GDALRegister_GRASSASCIIGrid,
                         GDALRegister_HFA,      GDALRegister_EHdr,      RegisterOGRShape,
                         RegisterOGRGeoPackage, RegisterOGRGeoJSON,     RegisterOGRGeoJSONSeq,
                         RegisterOGRESRIJSON,   RegisterOGRTopoJSON,    RegisterOGRFlatGeobuf,
                         RegisterOGRLIBKML,     RegisterOGRGPX,         RegisterOGRGML,
                         RegisterOGRTAB,        RegisterOGROpenFileGDB, RegisterOGRDXF,
                         RegisterOGRXLSX,       RegisterOGRODS,         RegisterOGRXLS}) {
    add();
  }
}

CPLHTTPResult* refuseFetch(const char*, CSLConstList, GDALProgressFunc, void*, CPLHTTPFetchWriteFunc, void*, void*) {
  auto* result = static_cast<CPLHTTPResult*>(CPLCalloc(1, sizeof(CPLHTTPResult)));
  result->nStatus = 1;
  result->pszErrBuf = CPLStrdup("only local files are read");
  return result;
}

/// A file may name another, or a schema or a coordinate system, by its address. GDAL has three ways to follow one.
void closeNetwork() {
  CPLHTTPSetFetchCallback(refuseFetch, nullptr);
  OSRSetPROJEnableNetwork(false);
  VSIFilesystemPluginCallbacksStruct* nothingThere = VSIAllocFilesystemPluginCallbacksStruct();
  nothingThere->open = [](void*, const char*, const char*) -> void* { return nullptr; };
  nothingThere->stat = [](void*, const char*, VSIStatBufL*, int) { return -1; };
  // Never freed: GDAL keeps pointers to the prefixes, and its other handlers may point to those that are replaced.
  static auto* const replaced = new std::vector<VSIFilesystemHandler*>;
  static char** const prefixes = CSLAddString(VSIGetFileSystemsPrefixes(), "/vsicurl?");
  for (char** prefix = prefixes; *prefix; ++prefix) {
    const std::string_view name = *prefix;
    if (name != "/vsimem/" && name != "/vsizip/" && name != "/vsisubfile/") {
      replaced->push_back(VSIFileManager::GetHandler(*prefix));
      VSIInstallPluginHandler(*prefix, nothingThere);
    }
  }
  VSIFreeFilesystemPluginCallbacksStruct(nothingThere);
}

bool isUtf16(const std::string& name) {
  const Owned<VSILFILE*, VSIFCloseL> file(VSIFOpenL(name.c_str(), "rb"));
  std::string mark(2, ' ');
  return file && VSIFReadL(mark.data(), 1, 2, file.get()) == 2 && (mark == "\xFF\xFE" || mark == "\xFE\xFF");
}

/// Windows' shell saves text as UTF-16, which GDAL does not read. An open dataset keeps its file in memory alive.
Dataset openAsUtf8(const std::string& path, unsigned kind, const char* const* options) {
  static std::atomic<int> copies;
  const std::string copy = fmt::format("/vsimem/{}/{}", ++copies, CPLGetFilename(path.c_str()));
  const std::string text = decodeText(readFile(path));
  if (const Owned<VSILFILE*, VSIFCloseL> file(VSIFOpenL(copy.c_str(), "wb")); file)
    VSIFWriteL(text.data(), 1, text.size(), file.get());
  forgetGdalErrors();
  Dataset dataset(GDALOpenEx(copy.c_str(), kind | GDAL_OF_READONLY, nullptr, options, nullptr));
  VSIUnlink(copy.c_str());
  return dataset;
}

}  // namespace

void startGdal() {
  CPLSetErrorHandler(noteError);
  closeNetwork();
  registerDrivers();
  GDALSetCacheMax64(2 << 20);  // Rasters keep their own tiles.
  for (const auto& [name, value] : std::initializer_list<std::pair<const char*, const char*>>{
           {"AAIGRID_DATATYPE", "Float64"},
           {"GRASSASCIIGRID_DATATYPE", "Float64"},
           {"OGR_XLSX_HEADERS", "DISABLE"},
           {"OGR_ODS_HEADERS", "DISABLE"},
           {"OGR_XLS_HEADERS", "DISABLE"},
           {"OGR_GEOJSON_ARRAY_AS_STRING", "YES"},
           {"OGR_GEOJSON_DATE_AS_STRING", "YES"},
           {"OGR_GEOJSON_MAX_OBJ_SIZE", "1024"},
           {"LIBKML_READ_GROUND_OVERLAY", "NO"},
           {"GML_PARSER", "EXPAT"},
           {"GML_SKIP_RESOLVE_ELEMS", "ALL"},
       }) {
    CPLSetConfigOption(name, value);
  }
}

Dataset openDataset(const std::string& path, unsigned kind, std::string option) {
  // Once it starts with `/` or `./`, a name cannot be taken for an address, a driver's prefix or inline data.
  std::string name = path.starts_with('/') ? "/." + path : "./" + path;
  if (EQUAL(CPLGetExtension(path.c_str()), "zip")) name = "/vsizip/" + name;
  if (EQUAL(CPLGetExtension(path.c_str()), "gml")) option = "WRITE_GFS=NO";
  const char* options[] = {option.empty() ? nullptr : option.c_str(), nullptr};
  forgetGdalErrors();
  Dataset dataset(GDALOpenEx(name.c_str(), kind | GDAL_OF_READONLY, nullptr, options, nullptr));
  if (dataset) return dataset;
  if (isUtf16(name)) {
    // The other formats lean on files beside them, or declare their encoding.
    if (std::string_view(CPLString(CPLGetExtension(path.c_str())).tolower()).ends_with("json"))
      dataset = openAsUtf8(path, kind, options);
    if (dataset) return dataset;
    throw std::runtime_error("it is saved as UTF-16; save it again with the encoding UTF-8");
  }
  if (gdalFailed()) failWithGdal("it is damaged or cut short");
  throw std::runtime_error(
      kind == GDAL_OF_RASTER ? "it is damaged, or is not a raster in GeoTIFF, ASCII grid, GeoPackage, IMG or BIL format"
                             : "it is damaged or cut short, or is not in the format that its name says");
}

std::string_view formatOf(const Dataset& dataset) {
  return GDALGetDriverShortName(GDALGetDatasetDriver(dataset.get()));
}

void failWithGdal(std::string_view cause) {
  std::string_view detail = lastFailure.empty() ? CPLGetLastErrorMsg() : lastFailure.c_str();
  // SQLite's reason, such as a full disk, comes after the whole statement.
  constexpr std::string_view kBeforeReason = " failed: ";
  if (const std::size_t mark = detail.rfind(kBeforeReason); detail.starts_with("sqlite3") && mark != detail.npos)
    detail.remove_prefix(mark + kBeforeReason.size());
  throw std::runtime_error(detail.empty() ? std::string(cause) : fmt::format("{} ({})", cause, detail.substr(0, 300)));
}

void forgetGdalErrors() {
  CPLErrorReset();
  lastFailure.clear();
}

bool gdalFailed() {
  const CPLErr last = CPLGetLastErrorType();
  return last >= CE_Failure || (last == CE_Warning && !lastFailure.empty());
}

std::string sidecar(const std::string& path, std::string_view extension) {
  std::string upper(extension);
  for (char& letter : upper) letter = static_cast<char>(std::toupper(letter));
  for (const std::string& ending : {std::string(extension), upper}) {
    std::string candidate = CPLResetExtension(path.c_str(), ending.c_str());
    if (access(candidate.c_str(), F_OK) == 0) return candidate;
  }
  return {};
}

}  // namespace muster::gis
