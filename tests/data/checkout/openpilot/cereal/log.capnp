# Invented for the tests. Only the Event's envelope and a few names are as in openpilot.
@0xd1a5c0ffee000001;

using Car = import "/car.capnp";
using Car.CarState;

const greeting :Text = "tab\t" "quote\" \x41\101";

struct Pair(Key, Value) {
  key @0 :Key;
  rest @1 :List(Inner);
  swapped @2 :Pair(Value, Key);
  struct Inner {
    value @0 :Value;
  }
}

interface Remote {
  call @0 (a :Int32 = 1) -> (b :Text);
}

struct Numbers {
  flag @0 :Bool;
  i8 @1 :Int8;
  u64 @2 :UInt64;
  i16 @3 :Int16;
  f32 @4 :Float32;
  u8 @5 :UInt8;
  i32 @6 :Int32;
  f64 @7 :Float64;
  u16 @8 :UInt16;
  i64 @9 :Int64;
  u32 @10 :UInt32;
  gear @11 :CarState.Gear;
  nothing @12 :Void;
}

struct Defaults {
  flag @0 :Bool = true;
  i8 @1 :Int8 = -128;
  u64 @2 :UInt64 = 0xffffffffffffffff;
  i16 @3 :Int16 = 0755;
  f32 @4 :Float32 = 1.5e-3;
  f64 @5 :Float64 = -inf;
  gear @6 :Car.CarState.Gear = drive;
  text @7 :Text = .greeting;
  data @8 :Data = 0x"00ff 7a";
  list @9 :List(List(Int16)) = [[1, -2], []];
  car @10 :CarState = (vEgo = 3, buttons = [(name = "set")]);
  shapes @11 :Shapes = (kind = (box = (width = 2)), note = "n");
}

struct Shapes {
  union {
    none @0 :Void;
    note @3 :Text;
    count @1 :UInt8;
  }
  kind :union {
    dot @2 :Void;
    box :group {
      width @4 :UInt16;
      height @7 :Float64 = 1;
      fill :union {
        grey @5 :UInt8;
        label @8 :Text;
        colour @9 :UInt32;
      }
    }
    next @6 :Shapes;
  }
  struct @10 :Int8;
  deprecated :group {
    old @11 :Bool;
  }
}

struct Lists {
  flags @0 :List(Bool);
  floats @1 :List(Float32);
  gears @2 :List(CarState.Gear);
  texts @3 :List(Text);
  blobs @4 :List(Data);
  rows @5 :List(List(Int64));
  voids @6 :List(Void);
  empties @7 :List(Empty);
  struct Empty {}
}

struct Everything {
  numbers @0 :Numbers;
  defaults @1 :Defaults;
  shapes @2 :List(Shapes);
  lists @3 :Lists;
  pair @4 :Pair(Text, Numbers);
  remote @5 :Remote;
}

struct Event {
  logMonoTime @0 :UInt64;
  valid @23 :Bool = true;

  union {
    # Stand-ins, which keep the tags of the others as they are in openpilot.
    s1 @1 :Void; s2 @2 :Void; s3 @3 :Void; s4 @4 :Void; s6 @6 :Void; s7 @7 :Void; s8 @8 :Void;
    s9 @9 :Void; s10 @10 :Void; s11 @11 :Void; s12 @12 :Void; s13 @13 :Void; s14 @14 :Void;
    s15 @15 :Void; s16 @16 :Void; s17 @17 :Void; s19 @19 :Void; s20 @20 :Void; s21 @21 :Void;

    can @5 :List(Numbers);
    logMessage @18 :Text;
    carState @22 :CarState;
    carControlDEPRECATED @24 :Void;
    s25 @25 :Void;
    forkPlan @26 :Everything;
  }
}
