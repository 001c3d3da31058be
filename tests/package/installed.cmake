# Installs the build, moves the prefix, and builds and runs a copy of the MRI example against it, outside the checkout.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY WORKING_DIRECTORY ${scratch})
endfunction()

execute_process(COMMAND mktemp -d OUTPUT_VARIABLE scratch OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
run(${CMAKE_COMMAND} --install ${build} --prefix ${scratch}/installed OUTPUT_QUIET)
file(RENAME ${scratch}/installed ${scratch}/moved)
file(COPY ${source}/examples/CMakeLists.txt ${source}/examples/mri.cpp ${source}/examples/custom_op.cpp
          ${source}/examples/plugin ${source}/examples/header_only ${source}/examples/support DESTINATION ${scratch}/consumer)
run(${CMAKE_COMMAND} -S consumer -B built -G ${generator} -DCMAKE_CXX_COMPILER=${compiler} "-DCMAKE_CXX_FLAGS=${flags}"
    -DCMAKE_PREFIX_PATH=${scratch}/moved -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    -DCMAKE_DISABLE_FIND_PACKAGE_Eigen3=ON)
run(${CMAKE_COMMAND} --build built)
run(${CMAKE_CTEST_COMMAND} --test-dir built --no-tests=error --output-on-failure)

file(READ ${scratch}/built/compile_commands.json commands)
string(REPLACE "${flags}" "" commands "${commands}")
file(REMOVE_RECURSE ${scratch})
if(commands MATCHES " (-W|-m|-ffp|-DEigen|-DARGAND)[^ ]*")
  message(FATAL_ERROR "The flag${CMAKE_MATCH_0} reached a consumer")
endif()
