struct link {
  char kind;
  long value;
  char state;
};
