struct job {
  char kind;
  long value;
  char state;
};
