cmake_minimum_required(VERSION 3.16)
project(words CXX)
set(CMAKE_CXX_STANDARD 17)

add_library(words words.cc)

option(WORDS_BUILD_BENCHMARKS "Build the benchmarks" OFF)
if(WORDS_BUILD_BENCHMARKS)
  find_package(benchmark REQUIRED)
  add_executable(words_bench words_bench.cc)
  target_link_libraries(words_bench words benchmark::benchmark_main)
endif()
