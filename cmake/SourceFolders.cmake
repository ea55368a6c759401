# The folders of source, lowest first. Each is one target, named like its path with underscores. It
# may include the folders that it USES, and whatever those may. test/layering enforces that.

source_folder(runtime/support)

# From the facts of all units to pins.
source_folder(runtime/pins/program USES runtime/support)
source_folder(runtime/pins/flow USES runtime/pins/program)
source_folder(runtime/pins/order USES runtime/pins/program)
source_folder(runtime/pins USES runtime/pins/flow runtime/pins/order)

source_folder(runtime/profile USES runtime/pins)
source_folder(runtime/profile/read USES runtime/profile)

# Inside the running program.
source_folder(runtime/collect/system USES runtime/profile)
source_folder(runtime/collect/loader USES runtime/collect/system)
source_folder(runtime/collect/store USES runtime/collect/system)
source_folder(runtime/collect/count USES runtime/collect/store)
source_folder(runtime/collect/sample USES runtime/collect/count)
source_folder(runtime/collect/heap USES runtime/collect/sample)
source_folder(runtime/collect/lifecycle USES runtime/collect/loader runtime/collect/heap)

# From a profile to advice.
source_folder(runtime/analysis/result USES runtime/profile)
source_folder(runtime/analysis/layout USES runtime/analysis/result)
source_folder(runtime/analysis/cache USES runtime/profile)
source_folder(runtime/analysis/trace USES runtime/analysis/layout runtime/analysis/cache)
source_folder(runtime/analysis/memory USES runtime/analysis/trace)
source_folder(runtime/analysis/visits USES runtime/analysis/trace)
source_folder(runtime/analysis/search USES runtime/analysis/visits)
source_folder(runtime/analysis/waiting USES runtime/analysis/trace)
source_folder(runtime/analysis/replay USES runtime/analysis/waiting)
source_folder(runtime/analysis/sharing USES runtime/analysis/trace)
source_folder(runtime/analysis/advice
  USES runtime/analysis/search runtime/analysis/replay runtime/analysis/sharing)
source_folder(runtime/analysis/changes USES runtime/analysis/advice)
source_folder(runtime/analysis USES runtime/analysis/memory runtime/analysis/changes)
source_folder(runtime/report/stacks USES runtime/analysis/result)
source_folder(runtime/report/matching USES runtime/analysis/result)
source_folder(runtime/report/spelling USES runtime/profile)
source_folder(runtime/report USES runtime/analysis runtime/report/stacks runtime/report/matching
  runtime/report/spelling)

# The report at exit.
source_folder(runtime/hook USES runtime/collect/lifecycle runtime/profile/read runtime/report)

# What the plugin's halves share.
source_folder(pass USES runtime/support)

# The plugin's Clang half.
source_folder(pass/records USES pass)
source_folder(pass/pins/facts USES pass/records)
source_folder(pass/pins/declarations USES pass/pins/facts)
source_folder(pass/pins/flows USES pass/pins/facts)
source_folder(pass/pins/order USES pass/pins/facts)
source_folder(pass/pins USES pass/pins/declarations pass/pins/flows pass/pins/order)
source_folder(pass/frontend USES pass/pins)

# The plugin's LLVM half.
source_folder(pass/ir/common USES pass)
source_folder(pass/ir/intake USES pass/ir/common)
source_folder(pass/ir/runtime_link USES pass/ir/common)
source_folder(pass/ir/count USES pass/ir/common)
source_folder(pass/ir/trace USES pass/ir/intake pass/ir/runtime_link)
source_folder(pass/ir/heap USES pass/ir/trace)
source_folder(pass/ir USES pass/ir/count pass/ir/heap)

# The commands.
source_folder(tools/driver USES runtime/support)
source_folder(tools/common USES runtime/profile/read runtime/report)
source_folder(tools/cachefrag/formats USES runtime/report)
source_folder(tools/cachefrag/statistics USES runtime/support)
source_folder(tools/cachefrag/measure
  USES tools/common tools/cachefrag/formats tools/cachefrag/statistics)
source_folder(tools/cachefrag/copies USES tools/cachefrag/measure)
source_folder(tools/cachefrag/tune USES tools/cachefrag/copies)
source_folder(tools/cachefrag USES tools/cachefrag/tune)

# The program behind `cachefrag apply`.
source_folder(tools/apply/text)
source_folder(tools/apply/parse USES tools/apply/text pass/frontend)
source_folder(tools/apply/uses USES tools/apply/parse)
source_folder(tools/apply/fields USES tools/apply/parse runtime/analysis/layout)
source_folder(tools/apply/initialisers USES tools/apply/fields)
source_folder(tools/apply/search USES tools/apply/text)
source_folder(tools/apply/project USES tools/apply/initialisers tools/apply/search tools/common)
source_folder(tools/apply/plan USES tools/apply/project tools/apply/uses)
source_folder(tools/apply/storage USES tools/apply/plan)
source_folder(tools/apply USES tools/apply/storage)
