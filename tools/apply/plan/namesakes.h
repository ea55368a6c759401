// Other definitions in the source tree that have a target's name, as far as their words show.
#ifndef CF_APPLY_PLAN_NAMESAKES_H
#define CF_APPLY_PLAN_NAMESAKES_H

#include "plan/target.h"
#include "project/coverage.h"
#include "search/include_graph.h"
#include "search/name_index.h"

namespace cachefrag {

// Whether it is the name in `struct name {` or `} name`, of a definition that is not the target's.
bool definesNamesake(const Target &target, const Mention &mention);

// Drops the mentions in files that define or include another struct of that name, as those of a
// second copy of the project do, and returns the files. With borrowed flags they might find this
// one's header. An amalgamation keeps the mention in its definition, so that it is parsed once, but
// not again for each of its branches.
std::set<const SourceFile *> dropUsersOfNamesakes(const Target &target, IncludeGraph &includes,
                                                  const Coverage &coverage,
                                                  std::vector<Mention> &mentions);

// A definition that another configuration may give a built file in place of the target's, as where
// an #if or a -I flag chooses between two headers.
std::optional<Alternative> findAlternative(const Project &project, const Target &target,
                                           IncludeGraph &includes);

} // namespace cachefrag

#endif
