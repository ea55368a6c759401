// Drops 4,000 bodies into a box, and prints where they come to rest.
#include "box2d/box2d.h"
#include <cstdio>
int main() {
  const int cols = 100, n = 4000, steps = 70;
  b2World world(b2Vec2(0, -10));
  b2BodyDef def;
  b2Body *ground = world.CreateBody(&def);
  b2Vec2 wall[] = {{-0.6f, 200}, {-0.6f, -0.5f}, {cols + 0.1f, -0.5f}, {cols + 0.1f, 200}};
  for (int i = 0; i < 3; i++) {
    b2EdgeShape edge;
    edge.SetTwoSided(wall[i], wall[i + 1]);
    ground->CreateFixture(&edge, 0);
  }
  b2CircleShape ball;
  ball.m_radius = 0.5f;
  b2PolygonShape box;
  box.SetAsBox(0.4f, 0.4f);
  def.type = b2_dynamicBody;
  for (int i = 0; i < n; i++) {
    def.position.Set(i % cols + i / cols % 2 * 0.5f, i / cols * 0.9f);
    world.CreateBody(&def)->CreateFixture(i % 4 ? (b2Shape *)&ball : &box, 1);
  }
  for (int i = 0; i < steps; i++)
    world.Step(1.0f / 60, 8, 3);
  for (b2Body *b = world.GetBodyList(); b; b = b->GetNext())
    printf("%a %a\n", b->GetPosition().x, b->GetPosition().y);
}
