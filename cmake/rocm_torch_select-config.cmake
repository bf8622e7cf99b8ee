# Gives rocm_torch_select::shared, and rocm_torch_select::static where its dependencies can be found.
include("${CMAKE_CURRENT_LIST_DIR}/shared.cmake")
find_package(CURL QUIET)
find_package(ZLIB QUIET)
find_package(Threads QUIET)
if(CURL_FOUND AND ZLIB_FOUND AND Threads_FOUND)
  include("${CMAKE_CURRENT_LIST_DIR}/static.cmake")
endif()
