# The linker keeps one copy of each inline function. One that an AVX object shares with baseline code could be
# that copy, and would kill older CPUs, so every weak symbol there must carry the instruction set in its name.
execute_process(COMMAND ${nm} --demangle --defined-only ${objects} OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TW] [^\n]*" functions "${listing}")
if(NOT functions)
  message(FATAL_ERROR "nm listed no function in ${objects}")
endif()
list(FILTER functions EXCLUDE REGEX "cpu::${isa}::|hwy::N_AVX|__clang_call_terminate")
if(functions)
  message(FATAL_ERROR "${isa} objects share these with baseline code: ${functions}")
endif()
