template <typename T> long by_file(const T &object) { return object.value; }
