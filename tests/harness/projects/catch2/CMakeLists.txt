cmake_minimum_required(VERSION 3.16)
project(demo CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(Catch2 REQUIRED)
add_executable(bench bench.cc)
if(Catch2_VERSION_MAJOR EQUAL 2)
  # Its main() takes long to compile, so the test does that once for all trees.
  target_link_libraries(bench Catch2::Catch2 $ENV{CATCH_MAIN})
else()
  target_link_libraries(bench Catch2::Catch2WithMain)
  # It needs the C++ library that was installed with it.
  target_link_directories(bench PRIVATE ${Catch2_DIR}/../..)
endif()
