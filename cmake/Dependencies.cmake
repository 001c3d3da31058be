# Finds a package, or stops with the line that installs it. No versions are asked for: Eigen's version file refuses any
# range that spans 3.4 and 5.
macro(argand_require package debian conda)
  find_package(${package} QUIET ${ARGN})
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "Argand needs ${package}. Install it with one of:\n"
                        "  sudo apt-get install ${debian}\n"
                        "  conda install -c conda-forge ${conda}\n"
                        "or run ./dev deps to install everything.")
  endif()
endmacro()

list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
find_package(Threads REQUIRED)
argand_require(fmt libfmt-dev fmt CONFIG)
argand_require(hwy libhwy-dev libhwy CONFIG)
argand_require(ArgandSleef libsleef-dev sleef MODULE)
argand_require(ZLIB zlib1g-dev zlib MODULE)
argand_require(nlohmann_json nlohmann-json3-dev nlohmann_json CONFIG)
