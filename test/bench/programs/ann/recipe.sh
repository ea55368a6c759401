# ANN's sample program, finding nearest neighbours among 500,000 points (C++).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo ann; }

generate() {
  print_input points points=700000 > points.txt
  head -n 500000 points.txt > data.txt
  tail -n 200000 points.txt > queries.txt
}

build() { "$CXX" $CXXFLAGS -std=c++11 -Iinclude sample/ann_sample.cpp src/*.cpp $LDFLAGS -o sample.out; }

workload() { $RUN ./sample.out -d 3 -max 500000 -nn 5 -df data.txt -qf queries.txt | cksum; }
