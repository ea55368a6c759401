// What the plugin and `cachefrag apply` both ask of Clang, and must answer alike. In goes a
// struct's declaration; out come its name, its layout, and an id that hashes the two. By that id a
// struct is known in every unit, in every profile, and when `apply` parses it again.
//
//   struct value { char tag; union { long number; char *text; }; };
//   members, which can move     tag at 0, the union at 8
//   fields, which are counted   tag at 0, number at 8, text at 8
//
//   record_description.h   that description
//   generated_files.h      whether a generator wrote a file, so that an edit to it would not last
//   clang_versions.h       the differences between versions of Clang's API
//
// Include the one that you need; this header declares nothing.
