pkg_check_modules(GIS REQUIRED IMPORTED_TARGET gdal geos)
muster_module(gis muster_data PkgConfig::GIS)
