add_test(NAME package_installed
         COMMAND ${CMAKE_COMMAND} -Dsource=${PROJECT_SOURCE_DIR} -Dbuild=${PROJECT_BINARY_DIR} -Dgenerator=${CMAKE_GENERATOR}
                 -Dcompiler=${CMAKE_CXX_COMPILER} "-Dflags=${CMAKE_CXX_FLAGS}" -P ${CMAKE_CURRENT_SOURCE_DIR}/installed.cmake)

foreach(isa avx2 avx512)
  if(TARGET argand_${isa})
    add_test(NAME package_symbols_${isa}
             COMMAND ${CMAKE_COMMAND} -Dnm=${CMAKE_NM} -Disa=${isa} "-Dobjects=$<TARGET_OBJECTS:argand_${isa}>"
                     -P ${CMAKE_CURRENT_SOURCE_DIR}/isa_symbols.cmake)
  endif()
endforeach()
