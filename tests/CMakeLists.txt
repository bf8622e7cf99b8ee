set(RTS_CMOCKA_SOURCE "" CACHE PATH "cmocka's source, to compile it in when cross-building")

function(add_test_program name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE static dependencies)
  target_link_options(${name} PRIVATE "$<$<BOOL:${MINGW}>:-static>")
endfunction()

if(RTS_FUZZERS)
  add_test_program(fuzz fuzz/targets.c)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
if(NOT RTS_TESTS)
  return()
endif()

# Each unit/NAME.c but main.c defines NAME_cases. A generated file lists them for main.c.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c)
list(FILTER unit_sources EXCLUDE REGEX "/main\\.c$")
list(TRANSFORM unit_sources REPLACE ".*/(.*)\\.c$" "\\1_cases" OUTPUT_VARIABLE lists)
list(JOIN lists "[], " declared)
list(JOIN lists ", " named)
file(CONFIGURE OUTPUT unit_lists.c CONTENT "#include \"tests/unit/unit.h\"
extern const unit_case @declared@[];
const unit_case *const unit_lists[] = {@named@, NULL};
" @ONLY)
add_test_program(unit unit/main.c "${CMAKE_CURRENT_BINARY_DIR}/unit_lists.c" ${unit_sources})
if(RTS_CMOCKA_SOURCE)
  add_library(cmocka STATIC "${RTS_CMOCKA_SOURCE}/src/cmocka.c")
  target_include_directories(cmocka SYSTEM PUBLIC "${RTS_CMOCKA_SOURCE}/include")
  target_compile_definitions(cmocka PRIVATE HAVE_SIGNAL_H HAVE_INTTYPES_H HAVE_MALLOC_H HAVE_STRINGS_H)
  target_compile_options(cmocka PRIVATE -w)
endif()
target_link_libraries(unit PRIVATE cmocka)
add_test(NAME unit COMMAND unit)

# The end-to-end tests run these.
if(NOT WIN32)
  add_executable(pure_program drivers/pure.c $<TARGET_OBJECTS:pure>)
  set_target_properties(pure_program PROPERTIES OUTPUT_NAME pure)
  target_include_directories(pure_program PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(pure_program PRIVATE "${CJSON_LIBRARY}" "${ZSTD_LIBRARY}" ZLIB::ZLIB)
  add_test_program(added_code drivers/added_code.c)
  add_test_program(oracle drivers/oracle.c)
  add_test_program(threads drivers/threads.c)
  add_test_program(starve drivers/starve.c)
  target_link_options(starve PRIVATE -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc)
endif()
