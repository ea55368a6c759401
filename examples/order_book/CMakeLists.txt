# A project of its own, which uses an installed cachefrag:
#   cmake -B build -DCMAKE_PREFIX_PATH=PREFIX -DCMAKE_C_COMPILER=clang-19
cmake_minimum_required(VERSION 3.22)
project(order_book C)

add_executable(order_book order_book.c)

find_package(cachefrag REQUIRED)
cachefrag_instrument(order_book)
