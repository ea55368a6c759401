struct cell {
  char kind;
  long value;
  char state;
};
