# Takes the target of a parent project, or finds its package, or adds the lines that install it to `argand_missing`. No
# versions are asked for: Eigen's version file refuses any range that spans 3.4 and 5.
macro(argand_find package target debian conda)
  if(NOT TARGET ${target})
    find_package(${package} QUIET ${ARGN})
  endif()
  if(NOT TARGET ${target})
    string(APPEND argand_missing "Argand needs ${package}. Define the target ${target} first, or install it with one of:\n"
                                 "  sudo apt-get install ${debian}\n"
                                 "  conda install -c conda-forge ${conda}\n")
  endif()
endmacro()

macro(argand_stop_if_missing)
  if(argand_missing)
    message(FATAL_ERROR "${argand_missing}./dev deps installs everything.")
  endif()
endmacro()

macro(argand_require)
  argand_find(${ARGV})
  argand_stop_if_missing()
endmacro()

list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
set(argand_missing "")
find_package(Threads REQUIRED)
argand_require(fmt fmt::fmt libfmt-dev fmt CONFIG)
argand_find(Eigen3 Eigen3::Eigen libeigen3-dev eigen CONFIG)
if(ARGAND_HEADERS_ONLY)
  argand_stop_if_missing()
  return()
endif()

set(argand_missing "")  # The compiled library can do without Eigen.
argand_find(hwy hwy::hwy libhwy-dev libhwy CONFIG)
argand_find(ArgandSleef sleef::sleef libsleef-dev sleef MODULE)
argand_find(ZLIB ZLIB::ZLIB zlib1g-dev zlib MODULE)
argand_find(nlohmann_json nlohmann_json::nlohmann_json nlohmann-json3-dev nlohmann_json CONFIG)
if(PROJECT_IS_TOP_LEVEL OR ARGAND_INSTALL)
  argand_stop_if_missing()
endif()
