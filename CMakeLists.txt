cmake_minimum_required(VERSION 3.18)
project(rocm-torch-select VERSION 0.2.0 LANGUAGES NONE)

set(RTS_PREBUILT "" CACHE FILEPATH "A finished program to put into the Python wheel; nothing is compiled")
if(RTS_PREBUILT)
  include(cmake/prebuilt.cmake)
  return()
endif()
enable_language(C)

option(RTS_LIBRARIES "Install the shared and static libraries, the header and their package files" ON)
option(RTS_TESTS "Build the C tests" OFF)
option(RTS_FUZZERS "Build the libFuzzer targets (needs clang)" OFF)
option(RTS_WERROR "Treat warnings as errors" OFF)
set(RTS_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(RTS_STATIC_PREFIX "" CACHE PATH "Where scripts/release has built the static libraries")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(GNUInstallDirs)
include(cmake/dependencies.cmake)

if(MSVC)
  add_compile_options(/W3 /utf-8)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wstrict-prototypes
                      -Wmissing-prototypes -Wvla "$<$<BOOL:${RTS_WERROR}>:-Werror>")
endif()
if(RTS_SANITIZE)
  add_compile_options(-fsanitize=${RTS_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(RTS_EXACT_ALLOCATIONS)
  add_link_options(-fsanitize=${RTS_SANITIZE})
endif()
if(RTS_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(WIN32)
  set(other_system posix)
  add_compile_definitions(_WIN32_WINNT=0x0A00 __USE_MINGW_ANSI_STDIO=1)
else()
  set(other_system win32)
  add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
  # The release's old glibc would make macros of the string functions, which then refuse a compound literal.
  add_compile_definitions("$<$<BOOL:${RTS_STATIC_PREFIX}>:__NO_STRING_INLINES>")
endif()

# The catalog's tables are embedded in the order of their names, which is that of rts_table.
file(GLOB tables CONFIGURE_DEPENDS catalog/*.json)
string(REPLACE ";" "," table_list "${tables}")
add_custom_command(OUTPUT catalog_data.c DEPENDS ${tables} cmake/embed.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DTABLES=${table_list}" -DOUTPUT=catalog_data.c -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake")

file(GLOB scripts CONFIGURE_DEPENDS detector/python/*.py environment/*.py plugins/sources/*.py
     plugins/pip/*.py plugins/uv/*.py)
string(REPLACE ";" "," script_list "${scripts}")
add_custom_command(OUTPUT script_data.c DEPENDS ${scripts} cmake/embed_scripts.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DSCRIPTS=${script_list}" -DOUTPUT=script_data.c "-DFOR_WEB=${EMSCRIPTEN}"
          -P "${PROJECT_SOURCE_DIR}/cmake/embed_scripts.cmake")

# The pure folders open no file, read no variable, start no process and make no request.
file(GLOB_RECURSE pure_sources CONFIGURE_DEPENDS core/base/*.c core/packaging/*.c core/model/*.c detector/gpu/*.c
     detector/binary/*.c detector/paste/*.c resolver/rules/*.c doctor/*.c plugins/formats/*.c)
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS core/*.c detector/*.c resolver/*.c environment/*.c plugins/*.c
     api/*.c)
list(REMOVE_ITEM library_sources ${pure_sources})
file(GLOB program_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER library_sources EXCLUDE REGEX "_${other_system}\\.c$")
list(FILTER program_sources EXCLUDE REGEX "_${other_system}\\.c$")
if(EMSCRIPTEN)
  list(FILTER library_sources EXCLUDE REGEX "/resolver/net/curl[^/]*\\.c$")
  list(APPEND library_sources web/no_network.c)
endif()

add_library(pure OBJECT ${pure_sources} catalog_data.c)
add_library(objects OBJECT ${library_sources} script_data.c)
foreach(part pure objects)
  target_include_directories(${part} PRIVATE .)
  target_compile_definitions(${part} PRIVATE RTS_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${part} PRIVATE dependencies)
endforeach()
if(EMSCRIPTEN)
  include(cmake/web.cmake)
  return()
endif()

add_library(static STATIC $<TARGET_OBJECTS:pure> $<TARGET_OBJECTS:objects>)
target_link_libraries(static PRIVATE ${RTS_LINKED})
target_include_directories(static INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/api>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
set_target_properties(static PROPERTIES OUTPUT_NAME "rocm_torch_select$<$<BOOL:${MSVC}>:_static>")

add_executable(rocm-torch-select ${program_sources})
target_link_libraries(rocm-torch-select PRIVATE static)
if(MINGW)
  target_link_options(rocm-torch-select PRIVATE -municode)
endif()
if(RTS_STATIC_PREFIX)
  # Without PIE the loader has none of OpenSSL's many pointers to relocate at each start.
  target_link_options(rocm-torch-select PRIVATE -s -Wl,--gc-sections "$<IF:$<BOOL:${WIN32}>,-static,-no-pie>")
endif()

include(cmake/install.cmake)
if(RTS_TESTS OR RTS_FUZZERS)
  enable_testing()
  add_subdirectory(tests)
endif()
