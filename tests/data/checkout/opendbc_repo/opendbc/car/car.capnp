# Invented for the tests. Only the Event's envelope and a few names are as in openpilot.
@0xd1a5c0ffee000002;

annotation unit(field) :Text;

const noSpeed :Float32 = -1;

struct CarState {
  vEgo @0 :Float32 $unit("m/s");  # speed, in m/s
  aEgo @1 :Float32;
  gear @2 :Gear = park;
  standstill @3 :Bool;
  cruise @4 :Cruise;
  buttons @5 :List(Button);
  yawDEPRECATED @6 :Float64;

  enum Gear {
    drive @2;
    unknown @0;
    park @1;
  }
  struct Cruise {
    enabled @0 :Bool;
    speed @1 :Float32 = .noSpeed;
  }
  struct Button {
    name @0 :Text;
    pressed @1 :Bool;
  }
}
