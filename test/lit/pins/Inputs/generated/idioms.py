"""Ways to use a struct: some depend on the order of its fields, and some only look as if they did.

In the code, `S` is the struct. Its fields are those of `first`, then `long a, b, c`, a few random
ones, and those of `last`. `p` points at a zeroed object in which `fill` has set a, b, c and the
random fields; `show` prints them. A name that ends in `_` is private to one use of the idiom.
`POINTER(x)` and `SIZE(x)` give x back after a random detour.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Idiom:
    name: str
    body: str
    helpers: tuple[str, ...] = ()  # functions, each of which goes to a random unit
    types: str = ""  # declared before the struct
    later_types: str = ""
    first: tuple[str, ...] = ()
    last: tuple[str, ...] = ()
    methods: str = ""  # with these the struct is built by the body, and there is no `p`


def bytes_idiom(name, use, *helpers):
    return Idiom(name, f"void *bytes = POINTER(p); size_t size = SIZE(sizeof *p); {use}", helpers)


DEPENDENT = [
    bytes_idiom("written to a file", "save(bytes, size);"),
    bytes_idiom("written to a stream", "fwrite(bytes, size, 1, stdout);"),
    bytes_idiom("hashed", 'printf("%lu", hash(bytes, size));'),
    bytes_idiom("copied, then written", "save(duplicate(bytes, size), size);"),
    bytes_idiom("packed into a buffer", "char out[256]; save(out, pack_(out, bytes, size));",
                "size_t pack_(char *out, const void *in, size_t size) "
                "{ *out = 7; memcpy(out + 1, in, size); return size + 1; }"),
    bytes_idiom("filled from bytes", "count_up_(bytes, size); show(p);",
                "void count_up_(void *out, size_t size) "
                "{ for (size_t i = 0; i < size; i++) ((char *)out)[i] = (char)i; }"),
    bytes_idiom("read from a stream",
                'char text[256]; for (int i = 0; i < 256; i++) text[i] = (char)i;'
                'fread(bytes, 1, size, fmemopen(text, sizeof text, "r")); show(p);'),
    Idiom("written without its size in sight", "keep_(POINTER(p));",
          ("void keep_(void *state) { save(state, 24); }",)),
    Idiom("written as part of another", "struct outer_ *o = (struct outer_ *)allocate(sizeof *o);"
          "fill(&o->inner); save(POINTER(o), sizeof *o);",
          later_types="struct outer_ { long magic; S inner; };"),
    Idiom("written from a container", "struct pile all = {0}; pile_push(&all, POINTER(p));"
          "pile_visit(&all, keep_, NULL);",
          ("void keep_(void *item, long *state) { save(item, SIZE(sizeof(S))); }",)),
    Idiom("in a mapped file", "fill((S *)POINTER(map_saved(SIZE(sizeof(S)))));"),
    Idiom("laid over a table", "static long table[32] = {1, 2, 3, 4, 5, 6, 7, 8, 9};"
          "show((S *)POINTER(table));"),
    Idiom("ordered by memcmp", "S *q = (S *)duplicate(p, sizeof *p); q->a++; q->c--;"
          'printf("%d", memcmp(POINTER(p), q, SIZE(sizeof *p)) < 0);'),
    Idiom("fields walked as an array", "scale_((long *)POINTER(&p->a), 3); show(p);",
          ("void scale_(long *v, int count) { for (int i = 0; i < count; i++) v[i] *= 10; }",)),
    Idiom("fields walked by a cursor", "long *next = (long *)POINTER(&p->a); next++; *next++ = 5;"
          "*next = 6; show(p);"),
    Idiom("fields walked backwards", 'printf("%ld", ((long *)POINTER(&p->c))[-2]);'),
    Idiom("fields walked up to another", "long sum = 0;"
          'for (long *v = &p->a; v <= (long *)POINTER(&p->c); v++) sum += *v; printf("%ld", sum);'),
    Idiom("fields copied together", "long v[2]; memcpy(v, POINTER(&p->a), SIZE(sizeof v));"
          'printf("%ld %ld", v[0], v[1]);'),
    Idiom("start cleared", "memset(POINTER(p), 0, SIZE(offsetof(S, c))); show(p);"),
    Idiom("end cleared", "size_t kept = SIZE(offsetof(S, b));"
          "memset((char *)POINTER(p) + kept, 0, sizeof *p - kept); show(p);"),
    Idiom("copied without its end", "S *q = (S *)allocate(sizeof *q);"
          "memcpy(q, POINTER(p), SIZE(sizeof *p - sizeof p->text)); show(q);",
          last=("char text[16]",)),
    Idiom("reached by a fixed offset", 'printf("%ld", *(long *)((char *)POINTER(p) + SIZE(8)));'),
    Idiom("offset printed", 'printf("%zu", SIZE(offsetof(S, a)));'),
    Idiom("first field read through the struct", 'printf("%ld", *(long *)POINTER(p));'),
    Idiom("seen as another struct", 'printf("%ld", peek_(POINTER(p)));',
          ("long peek_(void *any) { return ((struct view_ *)any)->left; }",),
          types="struct view_ { long left, right; };"),
    Idiom("seen as another struct by a callback", "struct pile all = {0}; long sum = 0;"
          'pile_push(&all, POINTER(p)); pile_visit(&all, add_, &sum); printf("%ld", sum);',
          ("void add_(void *item, long *sum) { *sum += ((struct view_ *)item)->key; }",),
          types="struct view_ { long key; };"),
    Idiom("seen through a union", 'union both_ *u = (union both_ *)allocate(sizeof *u);'
          'u->fields = *p; printf("%ld", u->words[0]);',
          later_types="union both_ { S fields; long words[3]; };"),
    Idiom("first member cast back", "struct link *list = NULL; list_push(&list, &p->link);"
          'printf("%ld", ((S *)POINTER(list_pop(&list)))->a);', first=("struct link link",)),
    Idiom("freed through its first member", 'free(POINTER(&p->link)); puts("freed");',
          first=("struct link link",)),
    Idiom("sorted by its first field", "S *v = (S *)allocate(2 * sizeof *v); v[0].a = v[1].c = 9;"
          "qsort(POINTER(v), 2, sizeof *v, compare_); show(v);",
          ("int compare_(const void *x, const void *y) "
           "{ return *(const long *)x > *(const long *)y ? 1 : -1; }",)),
    Idiom("text beyond its end", "S *q = (S *)allocate(SIZE(sizeof *q + 32)); fill(q);"
          'strcpy((char *)POINTER(q->text), "longer than the field itself"); show(q);',
          last=("char text[8]",)),
    Idiom("initialisers that count", "S q = {.a = next_(), .b = next_(), .c = next_()}; show(&q);",
          ("long next_(void) { return next_number(); }",)),
    Idiom("initialisers that share hidden state", 'char text[] = "4-5";'
          'S q = {.a = atol(strtok(text, "-")), .b = rest_()}; show(&q);',
          ('long rest_(void) { static char none[1]; static int calls; '
           'char *word = strtok(calls++ ? none : NULL, "-"); return word ? atol(word) : 0; }',)),
]

HARMLESS = [
    Idiom("used plainly", "p->b += p->c; show(p);"),
    Idiom("passed as user data", "show((S *)POINTER(p));"),
    Idiom("kept in a container", "struct stack all = {0}; stack_push(&all, POINTER(p));"
          "show((S *)stack_pop(&all));"),
    Idiom("visited by a callback", "struct stack all = {0}; long sum = 0; stack_push(&all, p);"
          'stack_visit(&all, add_, POINTER(&sum)); printf("%ld", sum);',
          ("void add_(void *item, void *sum) { *(long *)sum += ((S *)item)->b; }",)),
    Idiom("taken from a pool", "struct pool pool = {sizeof(S), NULL};"
          "S *q = (S *)pool_take(&pool); fill(q); pool_give(&pool, POINTER(q));"
          "q = (S *)pool_take(&pool); q->b = 4; show(q);"),
    Idiom("carved from an arena", "S *q = (S *)carve_(SIZE(sizeof *q)); fill(q); show(q);",
          ("void *carve_(size_t size) { static char *next; if (!next) next = (char *)allocate(999);"
           " next += size; return next - size; }",)),
    Idiom("on a free list of its own", "static S *spare; p->next = spare; spare = p;"
          "S *q = (S *)POINTER(spare); spare = q->next; show(q);", first=("S *next",)),
    Idiom("found by container_of", "struct link *list = NULL; list_push(&list, &p->link);"
          "show(CONTAINER_OF(POINTER(list_pop(&list)), S, link));", first=("struct link link",)),
    Idiom("reached by a table of offsets",
          "static const size_t offsets[] = {offsetof(S, c), offsetof(S, a)};"
          "for (int i = 0; i < 2; i++) *(long *)((char *)POINTER(p) + offsets[i]) = i; show(p);"),
    Idiom("sorted and searched", "S *v = (S *)allocate(2 * sizeof *v); v[0] = *p;"
          "qsort(POINTER(v), 2, sizeof *v, compare_);"
          "show((S *)bsearch(p, v, 2, sizeof *v, compare_));",
          ("int compare_(const void *x, const void *y) "
           "{ return (int)(((const S *)x)->b - ((const S *)y)->b); }",)),
    Idiom("copied whole", "S q; memcpy(&q, POINTER(p), sizeof q); show(&q);"),
    Idiom("copied whole by a helper", "show((S *)duplicate(POINTER(p), sizeof *p));"),
    Idiom("cleared whole", "memset(POINTER(p), 0, SIZE(sizeof *p)); p->a = 1; show(p);"),
    Idiom("in a growing array", "p = (S *)realloc(POINTER(p), 3 * sizeof *p);"
          "memmove(p + 1, p, sizeof *p); show(p + 1); free(p);"),
    Idiom("passed by value", "S q = changed_(*p); show(&q);",
          ("S changed_(S value) { value.c++; return value; }",)),
    Idiom("one field lent", "bump_((long *)POINTER(&p->b)); show(p);",
          ("void bump_(long *counter) { ++*counter; }",)),
    Idiom("one field written", "save(POINTER(&p->b), sizeof p->b); save(&p->a, sizeof p->a);"),
    Idiom("one field as text", 'snprintf(p->text, sizeof p->text, "%ld", p->a);'
          "puts((char *)POINTER(p->text));", first=("char text[16]",)),
    Idiom("what it points at is written", "p->data = (char *)allocate(8); *p->data = 3;"
          "save(((S *)POINTER(p))->data, 8);", first=("char *data",)),
    Idiom("independent initialisers", "S q = {.a = twice_(1), .b = twice_(p->a)}; show(&q);",
          ("long twice_(long value) { return 2 * value; }",)),
]

NOISY = "struct noisy_ { const char *name; ~noisy_() { say_(name); } };"
SAY = "void say_(const char *text) { puts(text); }"

DEPENDENT_CXX = [
    Idiom("member set from another", "S q; show(&q);", methods="S() : a(4), b(twice_(a)) {}",
          helpers=("long twice_(const long &value) { return 2 * value; }",)),
    Idiom("member set through this", "S q; show(&q);", methods="S() : a(4), b(peek_(this)) {}",
          helpers=("long peek_(S *self) { return ((S *)POINTER(self))->a; }",)),
    Idiom("measured, then moved", "S q(std::vector<int>(3)); show(&q);",
          last=("std::vector<int> items",),
          methods="S(std::vector<int> v) : a(v.size()), items(std::move(v)) {}"),
    Idiom("read through a const cursor", "long at = 0; S q(cursor_{&at}); show(&q);",
          ("long advance_(const cursor_ &from) { return ++*(long *)POINTER(from.at); }",),
          types="struct cursor_ { long *at; };",
          methods="S(const cursor_ &from) : a(advance_(from)), b(advance_(from)) {}"),
    Idiom("errno of the member before", "errno = 0; S q; show(&q);",
          ('long try_(void) { return fopen("missing", "r") != NULL; }',),
          methods="S() : a(try_()), b(errno) {}"),
    Idiom("guarded by a throw", 'try { S q(nullptr); show(&q); } catch (int) { puts("refused"); }',
          ("long check_(const long *value) { if (!value) throw 1; return 1; }",),
          methods="S(const long *value) : a(check_(value)), b(*value) {}"),
    Idiom("default values that count", "S q; show(&q); printf(\"%ld\", q.one);",
          first=("long one = next_number()",), last=("long two = next_number()",),
          methods="S() {}"),
    Idiom("destructors that print", "S q; show(&q);", (SAY,), types=NOISY,
          first=("noisy_ one",), last=("noisy_ two",), methods='S() : one{"one"}, two{"two"} {}'),
    Idiom("virtual destructors that print", "S q; show(&q);",
          (SAY, "base_ *make_(const char *name) { return new derived_(name); }"),
          types="struct base_ { virtual ~base_() = default; };",
          later_types="struct derived_ : base_ { const char *name; "
          "derived_(const char *n) : name(n) {} ~derived_() override { say_(name); } };",
          first=("std::unique_ptr<base_> one",), last=("std::unique_ptr<base_> two",),
          methods='S() { one.reset(make_("one")); two.reset(make_("two")); }'),
    Idiom("bound by position", 'auto &[BINDINGS] = *p; printf("%ld", (long)binding0);'),
    Idiom("written by a template", "put_(*(S *)POINTER(p));",
          types="template <class T> void put_(const T &value) { save(&value, sizeof value); }"),
    Idiom("written from a vector", "std::vector<S> v(2); fill(&v[1]); save(POINTER(v.data()), 24);"
          "save(&v[1], 24);"),
    Idiom("written by a lambda", "void *bytes = POINTER(p); auto keep = [=] { save(bytes, 24); };"
          "keep();"),
    Idiom("written by a virtual method", "sink_ *sink = open_(); sink->put(POINTER(p), sizeof *p);",
          ("sink_ *open_(void) { struct file : sink_ { void put(void *bytes, size_t size) override "
           "{ save(bytes, size); } }; return new file; }",),
          types="struct sink_ { virtual void put(void *, size_t) {} };"),
]

HARMLESS_CXX = [
    Idiom("in a vector", "std::vector<S> v(3, *p); v.push_back(*p); v.erase(v.begin());"
          "show(&v[1]);"),
    Idiom("owned by a smart pointer", "auto q = std::make_unique<S>(*p); show(q.get());"),
    Idiom("built in place", "S *q = new (POINTER(allocate(sizeof(S)))) S(*p); show(q);"),
    Idiom("reached by member pointers", "for (long S::*m : {&S::c, &S::a}) p->*m *= 2; show(p);"),
    Idiom("captured by a lambda", "auto get = [copy = *p] { return copy.b; };"
          'printf("%ld", get());'),
    Idiom("independent members", "S q(5); show(&q);",
          ("long twice_(long value) { return 2 * value; }",),
          methods="S(long seed) : a(seed), b(twice_(seed)), c(3) {}"),
    Idiom("members that only own memory", "S q({1, 2}); S r = std::move(q); show(&r);",
          first=("std::vector<int> items",), last=("std::unique_ptr<long> extra",),
          methods="S(std::vector<int> v) : items(std::move(v)), a(1), extra(new long(2)) {}"),
]

# For changes.py: the kinds of change that must be accepted, those that must be refused, and idioms.
ALL_KINDS = ("pool", "split", "align")

OWNERSHIP = [
    (ALL_KINDS, (), [
        Idiom("freed with its type", "show(p); free(p);"),
        Idiom("freed with its type after a detour", "show(p); drop_(POINTER(p));",
              ("void drop_(void *any) { S *object = (S *)any; free(object); }",)),
        Idiom("freed through a wrapper", "show(p); release_(p);",
              ("void release_(void *block) { if (block) free(block); }",)),
        Idiom("freed and allocated again", "free(p); p = (S *)allocate(sizeof(S)); show(p);"),
        Idiom("cleared", "memset(p, 0, sizeof *p); p->b++; show(p);"),
        Idiom("beside a sorted array", "S *v = (S *)calloc(3, sizeof *v); fill(&v[0]); v[2].b = 5;"
              "qsort(v, 3, sizeof *v, compare_); show(v + 1); show(v + 2); free(v); free(p);",
              ("int compare_(const void *x, const void *y) "
               "{ return (int)(((const S *)x)->b - ((const S *)y)->b); }",)),
    ]),
    ((), ("pool", "split"), [
        Idiom("freed as void *", "show(p); void *any = POINTER(p); free(any);"),
        Idiom("freed by a helper", "show(p); drop_(POINTER(p), 0);",
              ("void drop_(void *any, int how) { free(any); }",)),
        Idiom("freed by a container", "struct pile all = {0}; pile_push(&all, POINTER(p));"
              "free(pile_pop(&all));"),
        Idiom("freed by a callback", "end_(free, POINTER(p));",
              ("void end_(void (*destroy)(void *), void *any) { destroy(any); }",)),
        Idiom("freed through a pointer to it", "zap_((void **)POINTER(&p));",
              ("void zap_(void **place) { free(*place); *place = NULL; }",)),
        Idiom("freed as a handle", "close_((struct handle_ *)POINTER(p));",
              ("void close_(struct handle_ *handle) { free(handle); }",),
              types="struct handle_ { int unused; };"),
        Idiom("freed from a member", "free((char *)POINTER(&p->c) - offsetof(S, c));"),
        Idiom("reallocated", "p = (S *)realloc(POINTER(p), 999); show(p);"),
    ]),
    ((), ("split",), [
        Idiom("assigned", "S *q = (S *)allocate(sizeof *q); *q = *p; p->b++; show(q);"),
        Idiom("duplicated", "S *q = (S *)duplicate(POINTER(p), SIZE(sizeof *p)); p->b++; show(q);"),
        Idiom("cleared by a helper", "memset(POINTER(p), 0, SIZE(sizeof *p)); show(p);"),
        Idiom("made in other memory", "S *q = (S *)POINTER(allocate(999)); fill(q); show(q);"),
    ]),
]

BUILT = "S() : b(next_number()) {}"

OWNERSHIP_CXX = [
    (("pool", "split"), (), [
        Idiom("made and deleted", "S *q = new S; fill(q); delete q; q = new S; show(q); delete q;",
              methods=BUILT),
        Idiom("deleted after a detour", "S *q = new S; show(q); delete (S *)POINTER(q);",
              methods=BUILT),
        Idiom("owned by unique_ptr", "auto q = std::make_unique<S>(); S r; show(q.get());"
              "show(&r);", methods=BUILT),
    ]),
    ((), ("pool", "split"), [
        Idiom("released as void *", "S *q = new S; show(q); ::operator delete(POINTER(q));",
              methods=BUILT),
        Idiom("released by ::delete", "S *q = new S; show(q); ::delete q;", methods=BUILT),
    ]),
    (("pool",), ("split",), [
        Idiom("copied by a vector", "S *q = new S; std::vector<S> v(2, *q); q->b++; show(&v[1]);",
              methods=BUILT),
    ]),
]
