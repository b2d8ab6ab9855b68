# A program that uses an installed shunt:
#
#   cmake --install build --prefix ~/.local
#   cmake -S examples/embed -B build-embed -DCMAKE_PREFIX_PATH=~/.local
#   cmake --build build-embed && build-embed/embed

cmake_minimum_required(VERSION 3.22)
project(embed LANGUAGES CXX)

find_package(shunt 0.1 REQUIRED)
add_executable(embed main.cc)
target_link_libraries(embed PRIVATE shunt::shunt)
