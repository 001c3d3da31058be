# Takes the target of a parent project, or finds its package, or stops with the line that installs it. No versions are
# asked for: Eigen's version file refuses any range that spans 3.4 and 5.
macro(argand_require package target debian conda)
  if(NOT TARGET ${target})
    find_package(${package} QUIET ${ARGN})
  endif()
  if(NOT TARGET ${target})
    message(FATAL_ERROR "Argand needs ${package}. Install it with one of:\n"
                        "  sudo apt-get install ${debian}\n"
                        "  conda install -c conda-forge ${conda}\n"
                        "or run ./dev deps to install everything, or define the target ${target} first.")
  endif()
endmacro()

list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
find_package(Threads REQUIRED)
argand_require(fmt fmt::fmt libfmt-dev fmt CONFIG)
argand_require(hwy hwy::hwy libhwy-dev libhwy CONFIG)
argand_require(ArgandSleef sleef::sleef libsleef-dev sleef MODULE)
argand_require(ZLIB ZLIB::ZLIB zlib1g-dev zlib MODULE)
argand_require(nlohmann_json nlohmann_json::nlohmann_json nlohmann-json3-dev nlohmann_json CONFIG)
