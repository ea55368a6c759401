struct sample {
  char kind;
  long value;
  char state;
};
