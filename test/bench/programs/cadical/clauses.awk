# Random clauses of three literals, so many that no solver settles them soon.
function next_random() { return state = state * 48271 % 2147483647 }
function literal() { return (1 + next_random() % variables) * (next_random() % 2 ? 1 : -1) }

BEGIN {
  state = 1
  variables = 5000
  clauses = 21500
  print "p cnf", variables, clauses
  for (i = 0; i < clauses; i++)
    print literal(), literal(), literal(), 0
}
