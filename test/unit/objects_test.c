#include "analysis/trace/objects.h"

#include "unit.h"
#include "workload.h"

enum { BASE = 0x10000 };

struct scene {
  struct workload workload;
  uint32_t inner, outer, other;
  struct cf_objects *objects;
  uint32_t endings;
};

static void count_ending(void *context, const struct cf_object *object) {
  (void)object;
  ((struct scene *)context)->endings++;
}

/* `outer` holds two of `inner` at offset 200, and 32 bytes of storage at offset 248. */
static int set_up(void **state) {
  static struct scene scene;
  scene = (struct scene){0};
  struct workload *workload = &scene.workload;
  scene.inner = ADD_STRUCT(workload, SCALAR(8), SCALAR(8), SCALAR(8));
  scene.other = ADD_STRUCT(workload, SCALAR(8), SCALAR(8));
  scene.outer =
      ADD_STRUCT(workload, SCALAR(8), CHARS(192), embedded(workload, scene.inner, 2), CHARS(32));
  scene.objects = cf_objects_new(&workload->arena, &workload->profile, count_ending, &scene);
  cf_objects_begin_burst(scene.objects, &(struct cf_burst){0});
  *state = &scene;
  return 0;
}

static int tear_down(void **state) {
  cf_arena_release(&((struct scene *)*state)->workload.arena);
  return 0;
}

static void note(struct scene *scene, enum cf_site_kind kind, uint32_t struct_index,
                 uint64_t address) {
  struct cf_event event = make_event(&scene->workload, kind, struct_index, 0, address, 0);
  cf_objects_note(scene->objects, &event);
}

static void reveal(struct scene *scene, uint32_t struct_index, uint64_t address) {
  note(scene, CF_SITE_OBJECT, struct_index, address);
}

static uint32_t owner_of(const struct scene *scene, uint64_t address) {
  struct cf_object object;
  return cf_objects_find(scene->objects, address, &object) ? object.struct_index : CF_NONE;
}

static void an_object_owns_exactly_its_bytes_until_it_is_freed(void **state) {
  struct scene *scene = *state;
  reveal(scene, scene->outer, BASE);
  assert_int_equal(owner_of(scene, BASE - 1), CF_NONE);
  assert_int_equal(owner_of(scene, BASE + 279), scene->outer);
  assert_int_equal(owner_of(scene, BASE + 280), CF_NONE);
  note(scene, CF_SITE_FREE, CF_NONE, BASE);
  assert_int_equal(owner_of(scene, BASE + 279), CF_NONE);
  assert_int_equal(scene->endings, 1);
  reveal(scene, scene->outer, BASE);
  assert_int_equal(owner_of(scene, BASE), scene->outer);
}

static void the_outermost_object_wins_whichever_comes_first(void **state) {
  struct scene *scene = *state;
  reveal(scene, scene->inner, BASE + 200);
  reveal(scene, scene->outer, BASE);
  reveal(scene, scene->inner, BASE + 224);
  reveal(scene, scene->other, BASE + 256);
  for (uint64_t offset = 200; offset < 280; offset += 8)
    assert_int_equal(owner_of(scene, BASE + offset), scene->outer);
  assert_int_equal(scene->endings, 0);
}

static void reused_memory_takes_the_newer_type(void **state) {
  struct scene *scene = *state;
  reveal(scene, scene->outer, BASE);
  reveal(scene, scene->inner, BASE + 208); /* no element starts here */
  assert_int_equal(owner_of(scene, BASE + 208), scene->inner);
  assert_int_equal(owner_of(scene, BASE), CF_NONE);
  assert_int_equal(scene->endings, 1);
}

static void older_objects_are_believed_unless_their_kind_is_short_lived(void **state) {
  struct scene *scene = *state;
  reveal(scene, scene->outer, BASE);
  reveal(scene, scene->other, BASE + 1000);
  reveal(scene, scene->other, BASE + 2000);
  note(scene, CF_SITE_FREE, CF_NONE, BASE + 2000);
  cf_objects_begin_burst(scene->objects, &(struct cf_burst){0});
  assert_int_equal(owner_of(scene, BASE), scene->outer);
  assert_int_equal(owner_of(scene, BASE + 1000), CF_NONE);
  cf_objects_begin_burst(scene->objects, &(struct cf_burst){.process = 1});
  assert_int_equal(owner_of(scene, BASE), CF_NONE);
}

static void the_newest_objects_are_known_however_many_came_before(void **state) {
  struct scene *scene = *state;
  for (uint64_t address = BASE; address < 300000 * UINT64_C(4096); address += 4096) {
    reveal(scene, scene->inner, address);
    assert_int_equal(owner_of(scene, address + 23), scene->inner);
  }
}

#define SCENE_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      SCENE_TEST(an_object_owns_exactly_its_bytes_until_it_is_freed),
      SCENE_TEST(the_outermost_object_wins_whichever_comes_first),
      SCENE_TEST(reused_memory_takes_the_newer_type),
      SCENE_TEST(older_objects_are_believed_unless_their_kind_is_short_lived),
      SCENE_TEST(the_newest_objects_are_known_however_many_came_before),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
